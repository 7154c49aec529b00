import Factored.Checker.Facts

/-!
# Claims as facts

A claim is true exactly when none of its *objections* is: lists of facts, each of which says that
some factor meets a pattern, or that none does. They are the negations of the claim's clauses.
-/

namespace Factored

/-- The variables that a claim speaks of. -/
def Claim.variables : Claim → List Variable
  | orthogonal X Y Z E | notOrthogonal X Y Z E => X ++ Y ++ Z ++ E.map (·.1)
  | time _ X Y E => X ++ Y ++ E.map (·.1)
  | occurs E => E.map (·.1)

namespace Checker

/-- A way to turn events into masks. -/
structure Reader where
  everything : Nat
  /-- The mask of the event that the joint value of some coordinates passes a test. -/
  select : List Coordinate → (Nat → Bool) → Nat

/-- Patterns, each with whether some factor is to meet it. -/
abbrev Objection := List (Bool × Pattern Nat)

/-- An objection as facts. -/
def Objection.facts (objection : Objection) : Facts :=
  objection.map fun part => (part.1, .some part.2)

/-- The ways in which a relation between the histories of `X` and `Y` can fail. -/
def timeObjections (X Y : List Nat) : Time → List Objection
  | .before => [[(true, inFirstOnly X Y)], [(false, inFirstOnly Y X)]]
  | .weaklyBefore => [[(true, inFirstOnly X Y)]]
  | .neverBefore => [[(false, inFirstOnly X Y), (true, inFirstOnly Y X)]]
  | .sameHistory => [[(true, inFirstOnly X Y)], [(true, inFirstOnly Y X)]]

namespace Reader

variable (R : Reader)

/-- The event that a variable has a value. -/
def equals (x : Variable) (value : Option Value) : Nat :=
  let table := x.table.toArray
  R.select x.scope (table[·]? == value)

/-- The blocks of the common refinement of some variables. -/
def cells (X : List Variable) : List Nat :=
  meetAll R.everything (X.map fun x => (none :: x.table.eraseDups.map some).map (R.equals x))

/-- The event that all conditions hold. -/
def given : Conditions → Nat
  | [] => R.everything
  | (x, value) :: rest => R.equals x (some value) &&& given rest

/-- For each block of `Z`, the pattern of a factor that ties `X` and `Y` within it. -/
def ties (X Y Z : List Variable) (E : Conditions) : List (Pattern Nat) :=
  let left := R.cells X
  let right := R.cells Y
  (cut (R.cells Z) (R.given E)).map fun z => inBoth (cut left z) (cut right z)

/-- The ways in which a claim can fail. -/
def objections : Claim → List Objection
  | .orthogonal X Y Z E => (R.ties X Y Z E).map fun tie => [(true, tie)]
  | .notOrthogonal X Y Z E => [(R.ties X Y Z E).map fun tie => (false, tie)]
  | .time relation X Y E =>
    timeObjections (cut (R.cells X) (R.given E)) (cut (R.cells Y) (R.given E)) relation
  | .occurs E =>
    let question := cut [R.given E, minus R.everything (R.given E)] R.everything
    [[(false, inBoth question question)]]

/-- Under a labelling of a model's points, the reader is right about some variables. -/
structure Reads (M : Model) (label : M.Point → Nat) (X : List Variable) : Prop where
  total : ∀ s, s ∈ event label R.everything
  select : ∀ x ∈ X, ∀ test s,
    s ∈ event label (R.select x.scope test) ↔ test (index (M.outcome s) x.scope)

end Reader

section
variable {F : FactoredSet} {label : F.Point → Nat}

/-- Just those patterns are met that the objection says are. -/
def Objection.Holds (label : F.Point → Nat) (objection : Objection) : Prop :=
  ∀ part ∈ objection, ((∃ b, Meets (event label) b part.2) ↔ part.1 = true)

theorem Objection.allHold_iff {objection : Objection} {factor : Option F.Factor} :
    AllHold (event label) factor objection.facts ↔ objection.Holds label := List.forall_mem_map

theorem timeObjections_sound (X Y : List Nat) (relation : Time) :
    relation.Holds (history (split label X)) (history (split label Y)) ↔
      ∀ objection ∈ timeObjections X Y relation, ¬ objection.Holds label := by
  cases relation <;> simp [Time.Holds, timeObjections, Objection.Holds, subset_iff_unmet]

end

namespace Reader.Reads

variable {R : Reader} {M : Model} {label : M.Point → Nat} {all X Y Z : List Variable}
  {E : Conditions}
  (reads : R.Reads M label all)
include reads

theorem mem_equals {x : Variable} (hx : x ∈ all) (value : Option Value) (s : M.Point) :
    s ∈ event label (R.equals x value) ↔ x.at (M.outcome s) = value := by
  rw [equals, reads.select x hx, beq_iff_eq, List.getElem?_toArray, Variable.at]

theorem cells (hX : X ⊆ all) :
    Classifies label (R.cells X) fun s => X.map (·.at (M.outcome s)) := by
  refine .meetAll (f := fun (x : Variable) s => x.at (M.outcome s)) reads.total X fun x hx =>
    .of_values (fun s => ?_) (reads.mem_equals (hX hx))
  cases found : x.at (M.outcome s) with
  | none => simp
  | some value => simpa using List.mem_of_getElem? found

theorem given (hE : E.map (·.1) ⊆ all) : event label (R.given E) = M.event E := by
  ext s
  induction E with
  | nil => simp [Reader.given, reads.total, Model.event, Conditions.Hold]
  | cons condition rest ih =>
    obtain ⟨first, others⟩ := List.cons_subset.1 hE
    rw [Reader.given, event_and, Set.mem_inter, ih others, reads.mem_equals first]
    exact (List.forall_mem_cons (p := fun c : Variable × Value => c.1.at _ = some c.2)).symm

theorem history_cells (hX : X ⊆ all) (e : Nat) :
    history (split label (cut (R.cells X) e)) = M.history (M.joint X) (event label e) :=
  split_cut ▸ ((reads.cells hX).lists _).history_eq

theorem ties (hX : X ⊆ all) (hY : Y ⊆ all) (hZ : Z ⊆ all) (hE : E.map (·.1) ⊆ all) :
    M.OrthogonalGiven (M.joint X) (M.joint Y) (M.joint Z) (M.event E) ↔
      ∀ tie ∈ R.ties X Y Z E, ¬ ∃ b, Meets (event label) b tie := by
  have within (z : Nat) : split label (cut (R.cells X) z) ⊥ split label (cut (R.cells Y) z) ↔
      M.Orthogonal (M.joint X) (M.joint Y) (event label z) := by
    rw [Orthogonal, reads.history_cells hX, reads.history_cells hY, FactoredSet.Orthogonal]
  have named {z} (hz : z ∈ R.cells Z) {s} (hs : s ∈ event label z) :
      event label (z &&& R.given E) = (M.joint Z).block s ∩ M.event E := by
    rw [event_and, reads.given hE]
    exact Set.ext fun t => and_congr_left' ((reads.cells hZ).same_iff z hz s hs t)
  simp only [Reader.ties, List.forall_mem_map, ← orthogonal_iff_unmet]
  rw [cut, List.forall_mem_map]
  constructor
  · intro orthogonal z hz b varies
    obtain ⟨s, hs⟩ := occurs_domain varies
    rw [split_cut, domain_restrict, event_and] at hs
    exact (within _).2 (named hz hs.2.1 ▸ orthogonal s) b varies
  · intro orthogonal s
    obtain ⟨z, hz, hs⟩ := (reads.cells hZ).covers s
    exact named hz hs ▸ (within _).1 (orthogonal z hz)

theorem question (e : Nat) :
    Lists (split label (cut [e, minus R.everything e] R.everything))
      (.of (· ∈ event label e)) .univ := by
  have total : event label R.everything = .univ :=
    Set.ext fun s => iff_of_true (reads.total s) trivial
  rw [split_cut, total]
  refine Classifies.lists ⟨fun s => ?_, ?_⟩ _
  · simp [total, Classical.em]
  · simp +contextual [total]

/-- **The meaning of claims.** A claim is true exactly when none of its objections is. -/
theorem holds_iff {claim : Claim} (among : claim.variables ⊆ all) :
    M.Holds claim ↔ ∀ objection ∈ R.objections claim, ¬ objection.Holds label := by
  cases claim <;> simp only [Claim.variables, List.append_subset, and_assoc] at among
  case orthogonal =>
    obtain ⟨hX, hY, hZ, hE⟩ := among
    simp [Model.Holds, reads.ties hX hY hZ hE, objections, Objection.Holds]
  case notOrthogonal =>
    obtain ⟨hX, hY, hZ, hE⟩ := among
    simp only [Model.Holds, reads.ties hX hY hZ hE, objections, Objection.Holds,
      List.forall_mem_singleton, List.forall_mem_map, Bool.false_eq_true, iff_false]
  case time =>
    obtain ⟨hX, hY, hE⟩ := among
    rw [objections, ← timeObjections_sound, reads.history_cells hX, reads.history_cells hY,
      reads.given hE, Model.Holds]
  case occurs E =>
    have lists := reads.question (R.given E)
    rw [Model.Holds, ← reads.given among, ← lists.orthogonal_iff lists, orthogonal_iff_unmet]
    simp [objections, Objection.Holds]

end Reader.Reads
end Factored.Checker
