import Factored.Theory.Parallel
import Factored.Theory.Weights

/-!
# Parallel means proportional

Two events are parallel at a factor exactly when the ratio of their characteristic polynomials is
free of that factor's weights. This is the one place where algebra gives back a fact about points.
-/

namespace Factored

open Classical

variable {F : FactoredSet} {C : Set F.Factor} {b : F.Factor} {x y : Event F} {f g : Weight F → Int}

/-- It is zero for all `u` and `w` when `f / g` is free of the weights of `C`. -/
noncomputable abbrev bracket (C : Set F.Factor) (f g : Weight F → Int) (u w : Weight F) : Int :=
  f w * g (splice C u w) - f (splice C u w) * g w

/-- The ratio `f / g` is free of the weights of `C`. -/
def Proportional (C : Set F.Factor) (f g : Weight F → Int) : Prop := ∀ u w, bracket C f g u w = 0

/-- **Telescoping.** A ratio that is free of each factor in a set is free of them all. -/
theorem Proportional.telescope (each : ∀ b ∈ C, Proportional {b} f g)
    (hf : Polynomial fun _ w => f w := by polynomial)
    (hg : Polynomial fun _ w => g w := by polynomial) : Proportional C f g := by
  apply F.finite_factors.induction (motive := (Proportional · f g))
  · intro u w
    rw [bracket, show splice ∅ u w = w by factorwise, Int.sub_self]
  intro D b hb ih
  have product (u w) : f (splice D u w) * bracket (D ∪ {b}) f g u w = 0 := by
    have first := ih u w
    have second := each b hb u (splice D u w)
    rw [bracket, show splice {b} u (splice D u w) = splice (D ∪ {b}) u w by factorwise] at second
    grind
  have left : Polynomial fun u w => f (splice D u w) := fun γ η hγ hη => hf γ _ hγ (hγ.splice hη)
  have right : Polynomial (bracket (D ∪ {b}) f g) := fun γ η hγ hη =>
    ((hf γ η hγ hη).mul (hg γ _ hγ (hγ.splice hη))).sub
      ((hf γ _ hγ (hγ.splice hη)).mul (hg γ η hγ hη))
  obtain zero | proportional := zero_or_zero product left right
  · have vanishes (w) : f w = 0 := by simpa using zero w w
    simp [Proportional, bracket, vanishes]
  · exact proportional

/-- **Exclusion.** If `a d = e c`, then at each factor `a` is proportional to `e` or to `c`. -/
theorem exclusion {a e c d : Weight F → Int} (ha : Linear b a) (he : Linear b e) (hc : Linear b c)
    (cross : ∀ w, a w * d w = e w * c w) (u w : Weight F) :
    bracket {b} a e u w * bracket {b} a c u w = 0 := by
  -- At this weight `a` is zero, and `e` and `c` are the two brackets.
  have := cross (splice {b} (combine (a w) u (-a (splice {b} u w)) w) w)
  rw [ha, he, hc] at this
  simp only [splice_self] at this
  grind

theorem Parallel.proportional (parallel : Parallel b x y) : Proportional {b} (Q x) (Q y) := by
  obtain ⟨C, hb, swap⟩ := parallel
  have trade (s t) : s ∈ x ∧ t ∈ y ↔ mix C t s ∈ x ∧ mix C s t ∈ y := by
    refine ⟨fun ⟨hs, ht⟩ => (swap s hs t ht).symm, fun ⟨hs, ht⟩ => ⟨?_, ?_⟩⟩
    · factorwise using (swap _ hs _ ht).2
    · factorwise using (swap _ hs _ ht).1
  intro u w
  have := Q_trade trade w (splice {b} u w)
  rw [show splice C (splice {b} u w) w = splice {b} u w by factorwise,
    show splice C w (splice {b} u w) = w by factorwise] at this
  exact Int.sub_eq_zero.2 this

/-- Let the ratio be free of `I`, and not of a factor `j` outside it. Then changing the weights of
`I` changes `Q x` by a ratio that is free of `j`. -/
private theorem proportional_outside {I : Set F.Factor} {j : F.Factor} (hj : j ∉ I)
    (inside : ∀ u v w, Q x (splice I u w) * Q y (splice I v w) =
      Q x (splice I v w) * Q y (splice I u w))
    (bound : ¬ Proportional {j} (Q x) (Q y)) (u v : Weight F) :
    Proportional {j} (fun w => Q x (splice I u w)) (fun w => Q x (splice I v w)) := by
  have commute (u p w : Weight F) : splice I u (splice {j} p w) = splice {j} p (splice I u w) := by
    clear inside
    factorwise
  have absorb (u v w : Weight F) : splice I u (splice I v w) = splice I u w := by
    clear inside commute
    factorwise
  have linear (z : Event F) (u) : Linear j fun w => Q z (splice I u w) := fun m p n q w => by
    simp only [commute, Q_linear z j m p n q]
  have product (p w) :
      bracket {j} (Q x) (fun w => Q x (splice I v w)) p w * bracket {j} (Q x) (Q y) p w = 0 := by
    simpa only [bracket, commute, splice_self] using
      exclusion (linear x w) (linear x v) (linear y w) (inside w v) p w
  simp only [bracket] at product
  intro p w
  simpa only [bracket, commute, absorb] using
    (zero_or_zero product).resolve_right bound p (splice I u w)

/-- The events swap across the set of all factors at which they are proportional. -/
theorem swap_proportional (x y : Event F) : Swap {b | Proportional {b} (Q x) (Q y)} x y := by
  obtain ⟨I, hI⟩ : ∃ I, I = {b | Proportional {b} (Q x) (Q y)} := ⟨_, rfl⟩
  rw [← hI]
  have inside (u v w : Weight F) :
      Q x (splice I u w) * Q y (splice I v w) = Q x (splice I v w) * Q y (splice I u w) := by
    have free : Proportional I (Q x) (Q y) := .telescope fun b hb => by rwa [hI] at hb
    simpa only [show splice I v (splice I u w) = splice I v w by clear hI; factorwise] using
      Int.sub_eq_zero.1 (free v (splice I u w))
  -- So `Q x` is a product of a function of the weights of `I` and one of the others.
  have separable (u v p w : Weight F) :
      Q x (splice I u w) * Q x (splice I v p) = Q x (splice I u p) * Q x (splice I v w) := by
    have free : Proportional Iᶜ (fun w => Q x (splice I u w)) (fun w => Q x (splice I v w)) :=
      .telescope fun j hj => proportional_outside hj inside (by rwa [hI] at hj) u v
    have absorb (u : Weight F) : splice I u (splice Iᶜ p w) = splice I u p := by
      clear hI inside
      factorwise
    simpa only [absorb] using Int.sub_eq_zero.1 (free p w)
  intro s hs t ht
  have product (_ w : Weight F) :
      Q x w * (Q x (δ s) * Q y w - Q x (splice I w (δ s)) * Q y (splice I (δ s) w)) = 0 := by
    have first := inside (δ s) w w
    have second := separable (δ s) w w (δ s)
    simp only [splice_self] at first second
    clear hI inside separable
    grind
  -- Cancel `Q x`, which is 1 at `s`, and look at `t`.
  have nonzero : ¬ ∀ _ w : Weight F, Q x w = 0 := fun zero => by
    simpa [Q_δ, hs] using zero (δ s) (δ s)
  have at_t := (zero_or_zero product).resolve_left nonzero (δ t) (δ t)
  simp only [splice_δ, Q_δ, hs, ht] at at_t
  clear hI inside separable product nonzero
  grind

/-- **Parallel means proportional.** -/
theorem parallel_iff : Parallel b x y ↔ Proportional {b} (Q x) (Q y) :=
  ⟨Parallel.proportional, fun proportional => ⟨_, proportional, swap_proportional x y⟩⟩

theorem steady_iff_proportional : b ∉ history [x, y] ↔ Proportional {b} (Q x) (Q y) :=
  steady_pair.trans parallel_iff

end Factored
