/-!
# Obligations

The checker lists its work as small tests, so that the kernel can take them in parts, and forget
each part before the next.
-/

namespace Factored.Checker

/-- Tests that are yet to be run. -/
abbrev Obligations := List (Unit → Bool)

/-- One test for each item. -/
def forEach {α : Type} (items : List α) (test : α → Bool) : Obligations :=
  items.map fun a _ => test a

/-- Run the tests. -/
def passes (tests : Obligations) : Bool := tests.all (· ())

@[simp] theorem passes_forEach {α : Type} {items : List α} {test : α → Bool} :
    passes (forEach items test) ↔ ∀ a ∈ items, test a := by simp [passes, forEach]

@[simp] theorem passes_cons {test : Unit → Bool} {rest : Obligations} :
    passes (test :: rest) ↔ test () ∧ passes rest := by simp [passes]

@[simp] theorem passes_append {first rest : Obligations} :
    passes (first ++ rest) ↔ passes first ∧ passes rest := by simp [passes]

@[simp] theorem passes_flatMap {α : Type} {items : List α} {tests : α → Obligations} :
    passes (items.flatMap tests) ↔ ∀ a ∈ items, passes (tests a) := by simp [passes]

theorem passes_in_parts (tests : Obligations) (start size : Nat)
    (part : passes ((tests.drop start).take size) = true)
    (rest : passes (tests.drop (start + size)) = true) :
    passes (tests.drop start) = true := by
  rw [← List.take_append_drop size (tests.drop start), passes_append, List.drop_drop]
  exact ⟨part, rest⟩

end Factored.Checker
