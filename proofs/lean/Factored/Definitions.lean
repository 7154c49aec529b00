import Factored.Set

/-!
# Definitions

Everything that the statement of a theorem about a database rests on. The first half follows
Garrabrant, *Temporal Inference with Finite Factored Sets* (arXiv 2109.11513). The second half gives
the meaning of a database file.
-/

namespace Factored

/-! ## Factored sets -/

/-- A type is finite if some list holds all of it. -/
def Finite (α : Type) : Prop := ∃ all : List α, ∀ a, a ∈ all

/-- A partition, as the relation of being in the same block. -/
structure Partition (α : Type) where
  Same : α → α → Prop
  equivalence : Equivalence Same

/-- The partition by the value of a function. -/
def Partition.of {α β : Type} (f : α → β) : Partition α :=
  ⟨fun s t => f s = f t, fun _ => rfl, Eq.symm, Eq.trans⟩

/-- The block that holds `s`. -/
def Partition.block {α : Type} (X : Partition α) (s : α) : Set α := {t | X.Same s t}

/-- A finite set with non-trivial partitions, its *factors*, such that for each way to choose one
block of each factor, exactly one point lies in all the chosen blocks. -/
structure FactoredSet where
  Point : Type
  Factor : Type
  partition : Factor → Partition Point
  finite_points : Finite Point
  finite_factors : Finite Factor
  /-- No factor has exactly one block. -/
  nontrivial : ∀ b, ¬ ∃ s, ∀ t, (partition b).Same s t
  /-- A block of each factor is chosen by naming one of its points. -/
  exists_point : ∀ chosen : Factor → Point, ∃ s, ∀ b, (partition b).Same s (chosen b)
  unique_point : ∀ s t, (∀ b, (partition b).Same s t) → s = t

namespace FactoredSet

variable (F : FactoredSet)

/-- Two points are in the same block of each factor in `C`. -/
def Agree (C : Set F.Factor) (s t : F.Point) : Prop := ∀ b ∈ C, (F.partition b).Same s t

/-- The factors in `C` settle `X` within the event `E`, and `E` does not tie them to the others. -/
structure Generates (C : Set F.Factor) (X : Partition F.Point) (E : Set F.Point) : Prop where
  settles : ∀ s ∈ E, ∀ t ∈ E, F.Agree C s t → X.Same s t
  untied : ∀ s ∈ E, ∀ t ∈ E, ∀ r, F.Agree C r s → F.Agree Cᶜ r t → r ∈ E

/-- The *history* of `X` given `E`: the factors that every generating set has. It generates `X`
itself (`FactoredSet.generates_history`), so it is the least set that does. -/
def history (X : Partition F.Point) (E : Set F.Point) : Set F.Factor :=
  {b | ∀ C, F.Generates C X E → b ∈ C}

/-- Given an event, `X` and `Y` are *orthogonal* if their histories are disjoint. -/
def Orthogonal (X Y : Partition F.Point) (E : Set F.Point) : Prop :=
  ∀ b ∈ F.history X E, b ∉ F.history Y E

/-- Within an event, `X` and `Y` are orthogonal given each block of `Z`. -/
def OrthogonalGiven (X Y Z : Partition F.Point) (E : Set F.Point := .univ) : Prop :=
  ∀ s, F.Orthogonal X Y (Z.block s ∩ E)

end FactoredSet

/-! ## Variables -/

/-- A value of a variable. -/
inductive Value
  | number (n : Nat)
  | text (s : String)
  deriving DecidableEq

instance {n : Nat} : OfNat Value n := ⟨.number n⟩
instance : Coe String Value := ⟨.text⟩

/-- An outcome lists, for each declared variable, the position of its value. -/
abbrev Outcome := List Nat

/-- A declared variable's place in outcomes, and its number of values. -/
structure Coordinate where
  place : Nat
  size : Nat
  deriving DecidableEq

/-- The number of joint values of some coordinates. -/
def count : List Coordinate → Nat
  | [] => 1
  | c :: rest => c.size * count rest

/-- The number of an outcome's joint value on some coordinates, last coordinate fastest. -/
def index (ω : Outcome) : List Coordinate → Nat
  | [] => 0
  | c :: rest => ω.getD c.place 0 * count rest + index ω rest

/-- A variable has one value for each joint value of the coordinates that it reads. -/
structure Variable where
  scope : List Coordinate
  table : List Value

/-- The declared variable at a place, with its values. -/
def Variable.declared (place : Nat) (values : List Value) : Variable :=
  ⟨[⟨place, values.length⟩], values⟩

/-- A function of declared variables, with its value at each of their joint values. -/
def Variable.derived (arguments : List Variable) (table : List Value) : Variable :=
  ⟨arguments.flatMap (·.scope), table⟩

/-- A variable's value at an outcome. -/
def Variable.at (x : Variable) (ω : Outcome) : Option Value := x.table[index ω x.scope]?

/-- The event that some variables have the given values. -/
abbrev Conditions := List (Variable × Value)

/-- Whether an outcome is in the event. -/
def Conditions.Hold (E : Conditions) (ω : Outcome) : Prop := ∀ c ∈ E, c.1.at ω = some c.2

/-! ## Claims, databases and models -/

/-- What a claim about time says of two histories. -/
inductive Time
  | before | weaklyBefore | neverBefore | sameHistory

/-- "Before" is strict inclusion. -/
def Time.Holds {α : Type} (H J : Set α) : Time → Prop
  | before => H ⊆ J ∧ ¬ J ⊆ H
  | weaklyBefore => H ⊆ J
  | neverBefore => ¬ (H ⊆ J ∧ ¬ J ⊆ H)
  | sameHistory => H ⊆ J ∧ J ⊆ H

/-- A rule or a conclusion. A list of variables stands for their common refinement. -/
inductive Claim
  | orthogonal (X Y Z : List Variable) (E : Conditions)
  | notOrthogonal (X Y Z : List Variable) (E : Conditions)
  | time (relation : Time) (X Y : List Variable) (E : Conditions)
  /-- The question whether `E` happens is not orthogonal to itself. -/
  | occurs (E : Conditions)

/-- A sample space, and rules about it. -/
structure Database where
  declared : List Variable
  /-- What `where` demands of every outcome. -/
  constraints : Conditions := []
  rules : List Claim

/-- The sample space: each declared variable has one of its values, and the constraints hold. -/
structure Database.IsOutcome (D : Database) (ω : Outcome) : Prop where
  length_eq : ω.length = D.declared.length
  in_range : ∀ c ∈ D.declared.flatMap (·.scope), ω.getD c.place 0 < c.size
  allowed : D.constraints.Hold ω

/-- A *model* is a factored set with a map from its points to outcomes. -/
structure Model extends FactoredSet where
  outcome : Point → Outcome

namespace Model

variable (M : Model)

/-- The partition of the points by the values of some variables. -/
def joint (X : List Variable) : Partition M.Point := .of fun s => X.map (·.at (M.outcome s))

/-- The points that map into an event. -/
def event (E : Conditions) : Set M.Point := {s | E.Hold (M.outcome s)}

/-- A claim is true in a model. -/
def Holds : Claim → Prop
  | .orthogonal X Y Z E => M.OrthogonalGiven (M.joint X) (M.joint Y) (M.joint Z) (M.event E)
  | .notOrthogonal X Y Z E => ¬ M.OrthogonalGiven (M.joint X) (M.joint Y) (M.joint Z) (M.event E)
  | .time relation X Y E =>
    relation.Holds (M.history (M.joint X) (M.event E)) (M.history (M.joint Y) (M.event E))
  | .occurs E => ¬ M.Orthogonal (.of (· ∈ M.event E)) (.of (· ∈ M.event E)) .univ

/-- A model of a database maps into its sample space, and makes all its rules true. -/
structure Satisfies (D : Database) : Prop where
  outcomes : ∀ s, D.IsOutcome (M.outcome s)
  rules : ∀ rule ∈ D.rules, M.Holds rule

end Model

/-- The database has a model. -/
def Database.Consistent (D : Database) : Prop := ∃ M : Model, M.Satisfies D

/-- The claim is true in every model of the database. -/
def Database.Entails (D : Database) (claim : Claim) : Prop :=
  ∀ M : Model, M.Satisfies D → M.Holds claim

end Factored
