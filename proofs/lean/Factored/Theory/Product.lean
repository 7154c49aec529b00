import Factored.Theory.Finite

/-!
# From partitions to products

The points of a factored set correspond to the product of its factors' sets of blocks. So two points
can be *mixed*: take the blocks of one on some factors, and those of the other on the rest.
-/

namespace Factored

open Classical

/-- The blocks of a factor. -/
def FactoredSet.Block (F : FactoredSet) (b : F.Factor) : Type :=
  Quotient ⟨(F.partition b).Same, (F.partition b).equivalence⟩

variable {F : FactoredSet} {C : Set F.Factor} {b : F.Factor} {r s t : F.Point}

/-- The block of each factor that a point is in. -/
def coordinates (s : F.Point) (b : F.Factor) : F.Block b := Quotient.mk _ s

theorem coordinates_eq_iff : coordinates s b = coordinates t b ↔ (F.partition b).Same s t :=
  ⟨Quotient.exact, fun same => Quotient.sound same⟩

theorem point_ext (h : ∀ b, coordinates s b = coordinates t b) : s = t :=
  F.unique_point s t fun b => coordinates_eq_iff.1 (h b)

/-- **A factored set is a product.** `coordinates` is a bijection from the points to the product of
the factors. -/
theorem coordinates_bijective (F : FactoredSet) (blocks : ∀ b, F.Block b) :
    ∃ s, coordinates s = blocks ∧ ∀ t, coordinates t = blocks → t = s := by
  have inhabited (b) : ∃ s, coordinates s b = blocks b := Quotient.exists_rep (blocks b)
  obtain ⟨s, same⟩ := F.exists_point fun b => choose (inhabited b)
  have hs : coordinates s = blocks :=
    funext fun b => (coordinates_eq_iff.2 (same b)).trans (choose_spec (inhabited b))
  exact ⟨s, hs, fun t ht => point_ext fun b => by rw [hs, ht]⟩

/-- The member of a product that is `f` on the factors in `C`, and `g` elsewhere. -/
noncomputable def splice {β : F.Factor → Type} (C : Set F.Factor) (f g : ∀ b, β b) : ∀ b, β b :=
  fun b => if b ∈ C then f b else g b

/-- The point that is `s` on the factors in `C`, and `t` elsewhere: the paper's *chimera*. -/
noncomputable def mix (C : Set F.Factor) (s t : F.Point) : F.Point :=
  choose (coordinates_bijective F (splice C (coordinates s) (coordinates t)))

theorem coordinates_mix :
    coordinates (mix C s t) b = if b ∈ C then coordinates s b else coordinates t b :=
  congrFun (choose_spec (coordinates_bijective F _)).1 b

/-- Prove that two mixed points, or two spliced functions, are equal at each factor. -/
macro "factorwise" : tactic =>
  `(tactic| ((first | refine point_ext fun _ => ?_ | funext _)
             simp only [coordinates_mix, splice]
             grind))

/-- Prove that a mixed point is in an event, from the same fact about a point that is equal to it at
each factor. -/
macro "factorwise" " using " fact:term : tactic =>
  `(tactic| (refine cast (congrArg (· ∈ _) ?_) $fact; factorwise))

@[simp] theorem mix_self : mix C s s = s := by factorwise

@[simp] theorem splice_self {β : F.Factor → Type} (f : ∀ b, β b) : splice C f f = f := by factorwise

theorem agree_iff : F.Agree C s t ↔ ∀ b ∈ C, coordinates s b = coordinates t b := by
  simp only [FactoredSet.Agree, coordinates_eq_iff]

theorem agree_mix_left : F.Agree C (mix C s t) s :=
  agree_iff.2 fun b hb => by simp [coordinates_mix, hb]

theorem agree_mix_right : F.Agree Cᶜ (mix C s t) t :=
  agree_iff.2 fun b (hb : b ∉ C) => by simp [coordinates_mix, hb]

theorem mix_eq (inside : F.Agree C r s) (outside : F.Agree Cᶜ r t) : mix C s t = r := by
  rw [agree_iff] at inside outside
  factorwise

end Factored
