import Factored.Checker.Instances

/-!
# Finding the instance of a law

A certificate names a law and the splits at which it is taken. The few choices that are left are
tried in turn.
-/

namespace Factored.Tactic

open Checker

/-- The greatest event that is a union of cells of each family. -/
partial def sharedEvent (X Y : List Nat) (bound : Nat := whole X &&& whole Y) : Nat :=
  let straddling := (X ++ Y).filter fun cell => cell &&& bound != 0 && cell &&& bound != cell
  if straddling.isEmpty then bound else sharedEvent X Y (minus bound (whole straddling))

/-- Extend the steady splits by each other until one has a split that varies. -/
def findClosure (Γ : Facts) : Option Instance := do
  let targets := (Γ.locals.filter (·.1)).map (·.2)
  let reached (X : List Nat) := targets.find? fun Y => (Γ.present Y).all (isAbout X)
  if let some Y := targets.find? (isConstant <| Γ.present ·) then return .closure Y []
  let seeds := Γ.steadySplits.map Γ.present
  if let some Y := seeds.findSome? reached then return .closure Y []
  -- Each family with its position from the end of the checker's list, which does not change.
  let mut families := (seeds.reverse.map (·.filter (· != 0))).zipIdx.toArray
  let mut listed := families.size
  let mut joins := #[]
  repeat
    let before := listed
    for i in [:families.size] do
      for j in [:families.size] do
        let (X, first) := families[i]!
        let (Y, second) := families[j]!
        let shared := sharedEvent X Y
        if i == j || shared == 0 || !Γ.mayJoin X Y shared then continue
        let cells := overlay X Y
        if cells.length == X.length && whole cells == whole X then continue
        joins := joins.push ⟨listed - 1 - first, listed - 1 - second, shared⟩
        if let some Y := reached cells then return .closure Y joins.toList
        families := families.set! i (cells, listed)
        listed := listed + 1
    if listed == before then break
  none

/-- The instances that a step may mean. -/
def candidates (Γ : Facts) : (law : String) → (splits : List (List Nat)) → List Instance
  | "cover", [] => Γ.filterMap fun | (true, .occurs e) => some (.cover e) | _ => none
  | "spread", [] => Γ.flatMap fun
    | (true, .some P) => P.flatMap fun (_, X) => X.map (.spread X)
    | _ => []
  | "closure", [] => (findClosure Γ).toList
  | "separation", [X] => X.map (.separation X)
  | "restriction", [X, part] => X.map (.restriction X (whole part))
  | "support", [X, Y] => (X.filter Γ.occurs).flatMap fun x => Y.map (.support X Y x)
  | "invariance", [X, Y] => Y.map (.invariance X Y)
  | "mixture", [[c₀, c₁], [r₀, r₁]] => [.mixture r₀ r₁ c₀ c₁]
  | "layers", [[r₀, r₁], [c₀, c₁], [l₀, l₁]] => [.layers r₀ r₁ c₀ c₁ l₀ l₁]
  | "entanglement", [[r₀, r₁], [c₀, c₁]] => [.entanglement r₀ r₁ c₀ c₁]
  | "diagonal", [[r₀, r₁], [c₀, c₁]] => [.diagonal r₀ r₁ c₀ c₁, .diagonal r₀ r₁ c₁ c₀]
  | "knot", [[r₀, r₁], [c₀, c₁], Y] => [.knot r₀ r₁ c₀ c₁ Y, .knot r₀ r₁ c₁ c₀ Y]
  | "complement", [[x, y], Y₀, Y₁] => [.complement x y Y₀ Y₁, .complement y x Y₀ Y₁]
  | "edge", [X] => [.edge X]
  | "corner", [X, Z, W] => Z.flatMap fun z => [.corner X z W true, .corner X z W false]
  | _, _ => []

/-- An instance of the law that refutes the facts. A tautology passes under any law. -/
def findInstance (everything : Nat) (Γ : Facts) (law : String) (splits : List (List Nat)) :
    Option Instance :=
  (candidates Γ law splits ++ [Instance.identity]).find? (·.refutes everything Γ)

end Factored.Tactic
