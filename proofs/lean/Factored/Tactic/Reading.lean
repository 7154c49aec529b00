import Factored.Checker.Soundness
import Factored.Tactic.Instances
import Factored.Tactic.Propagation
import Lean.Data.Json
import Lean.Data.RArray

/-!
# From a certificate's text to evidence

The text is the part of a certificate of format 2 that a finding needs, with numbers for names: a
window lists places, and a step names a rule by its position. A model lists its points' outcomes.
-/

namespace Factored.Tactic

open Checker
open Lean (FromJson Json RArray)

/-- The value under a key. -/
def field (json : Json) (key : String) (α : Type) [FromJson α] : Except String α :=
  (json.getObjValAs? α key).mapError fun cause => s!"{key}: {cause}"

/-- An entry of a list that the certificate refers to by number. -/
def entry {α : Type} (entries : Array α) (what : String) (number : Nat) : Except String α :=
  entries[number]?.elim (throw s!"there is no {what} {number}") pure

/-- A table for the checker, which is never empty. -/
def table {α : Type} (entries : Array α) (filler : α) : RArray α :=
  if h : 0 < entries.size then .ofArray entries h else .leaf filler

/-- Read an event. The certificate numbers only the outcomes that the constraints allow. -/
def readEvent (W : Window) (text : String) : Except String Nat := do
  let mask ← text.toList.foldlM (init := 0) fun mask digit =>
    match "0123456789abcdef".toList.idxOf? digit with
    | some value => pure (16 * mask + value)
    | none => throw s!"{text.quote} is not an event in hexadecimal"
  if W.everything == 2 ^ count W.scope - 1 then return mask
  let allowed := (List.range (count W.scope)).filter W.everything.testBit
  return literalSet (allowed.zipIdx.filterMap fun (place, i) =>
    if mask.testBit i then place else none)

/-- Read a clause as the literals that make it false. Atoms are numbered from 1. -/
def readNegated (atoms : Nat) (clause : List Int) : Except String (List Literal) :=
  clause.eraseDups.mapM fun literal =>
    if 0 < literal.natAbs && literal.natAbs < atoms then
      pure (2 * literal.natAbs + (literal < 0 : Bool).toNat)
    else throw s!"there is no atom {literal.natAbs}"

/-- Read the atoms, each with the literals of its pattern if it has one. -/
def readAtoms (windows : Array Window) (listed : Array Json) :
    Except String (Array (Atom Placed × List Literal)) :=
  listed.foldlM (init := #[(.varies [], [])]) fun atoms json => do
    if let .ok pattern := field json "some" (List Int) then
      let parts ← readNegated atoms.size (pattern.map (-·))
      let P ← parts.mapM fun part => do
        let (.varies X, _) ← entry atoms "atom" (part / 2)
          | throw s!"atom {atoms.size} is malformed"
        return (part % 2 == 1, X)
      return atoms.push (.some P, parts)
    let w ← field json "in" Nat
    let placed (text : String) := do
      return Placed.mk w (← readEvent (← entry windows "window" w) text)
    if let .ok text := field json "occurs" String then
      return atoms.push (.occurs (← placed text), [])
    return atoms.push (.varies (← (← field json "varies" (List String)).mapM placed), [])

/-- Reading steps keeps track of unit propagation. -/
abbrev ReadM := ExceptT String (StateM Propagator)

/-- The order of a unit propagation that must exist. -/
def order (literals : List Literal) : ReadM (List Nat) := do
  (← findOrder literals).elim (throw "unit propagation finds no contradiction") pure

/-- Read why the literals of a step cannot all be true. -/
def readReason (D : Database) (tables : Proof) (atoms : Array (Atom Placed × List Literal))
    (literals : List Literal) (json : Json) : ReadM Reason := do
  let name ← field json "by" String
  let checked (reason : Reason) : ReadM Reason :=
    if tables.accepts D 0 literals reason then pure reason
    else throw s!"the clause does not follow by {name}"
  match name with
  | "propagation" => return .propagation (← order literals)
  | "discharge" =>
    let demand ← field json "demand" Nat
    let (_, parts) ← entry atoms "atom" demand
    return .discharge (2 * demand + 1) parts (← order (parts ++ literals))
  | "witness" => checked .witness
  | _ =>
    let w ← field json "in" Nat
    let Γ := tables.read w literals
    if name == "rule" then
      if Γ.clash then return .law w .identity
      return ← checked (.rule w (← field json "rule" Nat))
    let W := tables.windows.get w
    let written := (field json "at" (List (List String))).toOption.getD []
    let splits ← liftExcept (written.mapM (·.mapM (readEvent W)))
    let some law := findInstance W.everything Γ name splits
      | throw s!"the clause does not follow by {name}"
    return .law w law

/-- Read the steps, and add one for each clause that the conclusions start from. -/
def readProof (D : Database) (finding : Finding) (json : Json) : Except String Evidence := do
  let coordinates := (D.declared.flatMap (·.scope)).toArray
  let windows ← (← field json "windows" (Array (List Nat))).mapM fun places =>
    Window.of D <$> places.mapM (entry coordinates "variable")
  let atoms ← readAtoms windows (← field json "atoms" (Array Json))
  let tables : Proof :=
    ⟨table windows (.of D []), table (atoms.map (·.1)) (.varies []), .leaf ⟨[], .witness⟩, 0⟩
  let derived (literals : List Literal) : ReadM Step := do
    let step := ⟨literals, .propagation (← order literals)⟩
    addStep literals
    return step
  let read : ReadM Evidence := do
    let mut steps : Array Step := #[]
    for step in ← field json "steps" (Array Json) do
      try
        let literals ← readNegated atoms.size (← field step "clause" (List Int))
        steps := steps.push ⟨literals, ← readReason D tables atoms literals step⟩
        addStep literals
      catch cause => throw s!"step {steps.size + 1}: {cause}"
    let mut conclusions : Array Conclusion := #[]
    if finding matches .inconsistent then steps := steps.push (← derived [])
    else for conclusion in ← field json "proved" (Array Json) do
      let start := steps.size
      for clause in ← field conclusion "from" (List (List Int)) do
        steps := steps.push (← derived (← readNegated atoms.size clause))
      conclusions :=
        conclusions.push ⟨← field conclusion "in" Nat, List.range' start (steps.size - start)⟩
    return .proof { tables with steps := table steps ⟨[], .witness⟩, length := steps.size }
      conclusions.toList
  (read.run.run' (.new atoms.size)).run

/-- Read models, each with the positions of the claims that it refutes. -/
def readModels (json : Json) : Except String Evidence := do
  .models <$> (← field json "models" (List Json)).mapM fun model => do
    let grid := ⟨← field model "sizes" (List Nat), ← field model "outcomes" (List (List Nat))⟩
    return (grid, ← field model "refutes" (List Nat))

/-- Read the evidence for a finding. -/
def readEvidence (D : Database) (finding : Finding) (text : String) : Except String Evidence := do
  let json ← Json.parse text
  match finding with
  | .proved _ | .inconsistent => readProof D finding json
  | .refuted _ | .consistent => readModels json

/-- The evidence, or none if the text cannot be read. -/
def evidence (D : Database) (finding : Finding) (text : String) : Evidence :=
  (readEvidence D finding text).toOption.getD .none

end Factored.Tactic
