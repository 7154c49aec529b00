import Factored.Definitions

/-!
# Finiteness

The two ways in which finiteness is used, induction and least members, and sums over a finite type.
-/

namespace Factored.Finite

open Classical

variable {α β : Type}

/-- Build up a subset of a finite type one element at a time. -/
theorem induction (finite : Finite α) {motive : Set α → Prop} (C : Set α) (empty : motive ∅)
    (insert : ∀ D, ∀ b ∈ C, motive D → motive (D ∪ {b})) : motive C := by
  have listed (l : List α) : motive {a | a ∈ C ∧ a ∈ l} := by
    induction l with
    | nil => exact cast (congrArg motive (by ext; simp)) empty
    | cons b l ih =>
      by_cases hb : b ∈ C
      · exact cast (congrArg motive (by ext; grind)) (insert _ b hb ih)
      · exact cast (congrArg motive (by ext; grind)) ih
  obtain ⟨all, mem_all⟩ := finite
  exact cast (congrArg motive (by ext; simp [mem_all])) (listed all)

/-- A family of sets that has the whole type and is closed under intersection has a least member. -/
theorem least (finite : Finite α) (Member : Set α → Prop) (univ : Member .univ)
    (inter : ∀ C D, Member C → Member D → Member (C ∩ D)) :
    Member {b | ∀ C, Member C → b ∈ C} := by
  -- One member avoids all the elements that some member avoids.
  obtain ⟨M, hM, avoids⟩ : ∃ M, Member M ∧ ∀ b ∈ {b | ∃ C, Member C ∧ b ∉ C}, b ∉ M := by
    apply finite.induction (motive := fun D => ∃ M, Member M ∧ ∀ b ∈ D, b ∉ M)
    · exact ⟨_, univ, by simp⟩
    · intro D b ⟨C, hC, hb⟩ ⟨M, hM, avoids⟩
      exact ⟨C ∩ M, inter C M hC hM, by grind⟩
  refine cast (congrArg Member (Set.subset_antisymm ?_ fun b hb => hb M hM)) hM
  exact fun b hb C hC => byContradiction fun absent => avoids b ⟨C, hC, absent⟩ hb

theorem prod (left : Finite α) (right : Finite β) : Finite (α × β) :=
  let ⟨as, mem_as⟩ := left
  let ⟨bs, mem_bs⟩ := right
  ⟨as.flatMap fun a => bs.map (a, ·), fun (a, b) => by simp [mem_as, mem_bs]⟩

theorem exists_nodup (finite : Finite α) : ∃ all : List α, all.Nodup ∧ ∀ a, a ∈ all := by
  obtain ⟨all, nodup, mem_all⟩ : ∃ all : List α, all.Nodup ∧ ∀ a ∈ (.univ : Set α), a ∈ all := by
    apply finite.induction (motive := fun D => ∃ all : List α, all.Nodup ∧ ∀ a ∈ D, a ∈ all)
    · exact ⟨[], by simp⟩
    · intro D b _ ⟨all, nodup, mem_all⟩
      exact ⟨if b ∈ all then all else b :: all, by grind, by grind⟩
  exact ⟨all, nodup, fun a => mem_all a trivial⟩

/-- The elements, each once. -/
noncomputable def elements (finite : Finite α) : List α := choose finite.exists_nodup

theorem nodup_elements (finite : Finite α) : finite.elements.Nodup :=
  (choose_spec finite.exists_nodup).1

@[simp] theorem mem_elements (finite : Finite α) (a : α) : a ∈ finite.elements :=
  (choose_spec finite.exists_nodup).2 a

/-- The sum of a function over a finite type. -/
noncomputable def sum (finite : Finite α) (f : α → Int) : Int := (finite.elements.map f).sum

variable (finite : Finite α)

theorem sum_congr {f g : α → Int} (h : ∀ a, f a = g a) : finite.sum f = finite.sum g :=
  congrArg _ (funext h)

theorem sum_add (f g : α → Int) : finite.sum f + finite.sum g = finite.sum fun a => f a + g a := by
  unfold sum
  induction finite.elements <;> grind

theorem mul_sum (c : Int) (f : α → Int) : c * finite.sum f = finite.sum fun a => c * f a := by
  unfold sum
  induction finite.elements <;> grind

theorem sum_single {f : α → Int} (a : α) (zero : ∀ b, b ≠ a → f b = 0) : finite.sum f = f a := by
  have listed (l : List α) (nodup : l.Nodup) : (l.map f).sum = if a ∈ l then f a else 0 := by
    induction l with
    | nil => rfl
    | cons b l ih => by_cases b = a <;> grind
  simp [sum, listed _ finite.nodup_elements]

/-- Any list of the elements, each once, gives the same sum. -/
theorem sum_eq {all : List α} (nodup : all.Nodup) (mem_all : ∀ a, a ∈ all) (f : α → Int) :
    finite.sum f = (all.map f).sum := by
  have perm : finite.elements.Perm all := List.perm_iff_count.2 fun a => by
    simp [finite.nodup_elements.count, nodup.count, mem_all]
  unfold sum
  generalize finite.elements = elements at perm
  clear nodup mem_all
  induction perm <;> grind

theorem sum_involution (σ : α → α) (involution : ∀ a, σ (σ a) = a) (f : α → Int) :
    finite.sum f = finite.sum fun a => f (σ a) := by
  have nodup : (finite.elements.map σ).Nodup := finite.nodup_elements.map σ (by grind)
  rw [finite.sum_eq nodup fun a => List.mem_map.2 ⟨σ a, by simp, involution a⟩, List.map_map]
  rfl

theorem sum_mul_sum (f g : α → Int) :
    finite.sum f * finite.sum g = (finite.prod finite).sum fun pair => f pair.1 * g pair.2 := by
  let pairs (as : List α) := as.flatMap fun a => finite.elements.map (a, ·)
  have nodup : (pairs finite.elements).Nodup := List.pairwise_flatMap.2
    ⟨fun a _ => finite.nodup_elements.map _ (by simp), finite.nodup_elements.imp (by grind)⟩
  have listed (as : List α) :
      (as.map f).sum * finite.sum g = ((pairs as).map fun pair => f pair.1 * g pair.2).sum := by
    induction as with
    | nil => simp [pairs]
    | cons a as ih =>
      rw [List.map_cons, List.sum_cons, Int.add_mul, ih, mul_sum]
      simp [pairs, sum, Function.comp_def]
  rw [(finite.prod finite).sum_eq nodup fun (a, b) => by simp [pairs]]
  exact listed _

end Factored.Finite
