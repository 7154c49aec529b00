/-!
# Sets

Core Lean has no sets. These are the usual ones, so that nothing here needs Mathlib.
-/

namespace Factored

/-- A set is a predicate. -/
def Set (α : Type) := α → Prop

variable {α : Type}

/-- The set of all elements with a property. -/
def setOf (property : α → Prop) : Set α := property

@[inherit_doc setOf]
scoped macro "{" a:ident " | " property:term "}" : term => `(setOf fun $a => $property)

/-- The set of all elements. -/
def Set.univ : Set α := {_a | True}

instance : Membership α (Set α) := ⟨fun x a => x a⟩
instance : HasSubset (Set α) := ⟨fun x y => ∀ ⦃a⦄, a ∈ x → a ∈ y⟩
instance : EmptyCollection (Set α) := ⟨{_a | False}⟩
instance : Singleton α (Set α) := ⟨fun b => {a | a = b}⟩
instance : Inter (Set α) := ⟨fun x y => {a | a ∈ x ∧ a ∈ y}⟩
instance : Union (Set α) := ⟨fun x y => {a | a ∈ x ∨ a ∈ y}⟩
instance : SDiff (Set α) := ⟨fun x y => {a | a ∈ x ∧ a ∉ y}⟩

/-- The complement. -/
def Set.compl (x : Set α) : Set α := {a | a ∉ x}

@[inherit_doc] scoped postfix:max "ᶜ" => Set.compl

namespace Set

variable {x y : Set α} {a b : α}

@[simp, grind =] theorem mem_setOf {p : α → Prop} : a ∈ setOf p ↔ p a := .rfl
@[simp, grind ←] theorem mem_univ : a ∈ (univ : Set α) := trivial
@[simp, grind ←] theorem not_mem_empty : a ∉ (∅ : Set α) := id
@[simp, grind =] theorem mem_singleton : a ∈ ({b} : Set α) ↔ a = b := .rfl
@[simp, grind =] theorem mem_inter : a ∈ x ∩ y ↔ a ∈ x ∧ a ∈ y := .rfl
@[simp, grind =] theorem mem_union : a ∈ x ∪ y ↔ a ∈ x ∨ a ∈ y := .rfl
@[simp, grind =] theorem mem_diff : a ∈ x \ y ↔ a ∈ x ∧ a ∉ y := .rfl
@[simp, grind =] theorem mem_compl : a ∈ xᶜ ↔ a ∉ x := .rfl
@[grind =] theorem subset_def : x ⊆ y ↔ ∀ a, a ∈ x → a ∈ y := .rfl

@[ext] theorem ext (h : ∀ a, a ∈ x ↔ a ∈ y) : x = y := funext fun a => propext (h a)

theorem subset_antisymm (h : x ⊆ y) (h' : y ⊆ x) : x = y := ext fun _ => ⟨(h ·), (h' ·)⟩
theorem inter_comm (x y : Set α) : x ∩ y = y ∩ x := ext fun _ => And.comm
theorem union_comm (x y : Set α) : x ∪ y = y ∪ x := ext fun _ => Or.comm

end Set
end Factored
