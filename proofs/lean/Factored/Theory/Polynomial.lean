/-!
# Polynomial functions of one integer

All that is needed of them is that they form a ring with no zero divisors.
-/

namespace Factored

/-- The function is a polynomial, in Horner's form. -/
inductive IsPolynomial : (Int → Int) → Prop
  | const (c : Int) : IsPolynomial fun _ => c
  | horner (c : Int) {f : Int → Int} : IsPolynomial f → IsPolynomial fun t => c + t * f t

namespace IsPolynomial

variable {f g : Int → Int}

theorem congr (hf : IsPolynomial f) (same : ∀ t, f t = g t) : IsPolynomial g := funext same ▸ hf

theorem add (hf : IsPolynomial f) (hg : IsPolynomial g) : IsPolynomial fun t => f t + g t := by
  induction hf generalizing g with
  | const c =>
    cases hg with
    | const d => exact const (c + d)
    | horner d hg => exact (horner (c + d) hg).congr (by grind)
  | horner c hf ih =>
    cases hg with
    | const d => exact (horner (c + d) hf).congr (by grind)
    | horner d hg => exact (horner (c + d) (ih hg)).congr (by grind)

theorem scale (a : Int) (hf : IsPolynomial f) : IsPolynomial fun t => a * f t := by
  induction hf with
  | const c => exact const (a * c)
  | horner c _ ih => exact (horner (a * c) ih).congr (by grind)

theorem mul (hf : IsPolynomial f) (hg : IsPolynomial g) : IsPolynomial fun t => f t * g t := by
  induction hf with
  | const c => exact hg.scale c
  | horner c _ ih => exact ((hg.scale c).add (horner 0 ih)).congr (by grind)

theorem sub (hf : IsPolynomial f) (hg : IsPolynomial g) : IsPolynomial fun t => f t - g t :=
  (hf.add (hg.scale (-1))).congr (by grind)

/-- A polynomial is zero everywhere, or nowhere from some point on. -/
theorem zero_or_eventually_ne (hf : IsPolynomial f) :
    (∀ t, f t = 0) ∨ ∃ bound, ∀ t, bound ≤ t → f t ≠ 0 := by
  induction hf with
  | const c => by_cases c = 0 <;> simp [*]
  | @horner c f _ ih =>
    obtain zero | ⟨bound, nonzero⟩ := ih
    · by_cases c = 0 <;> simp [*]
    · refine .inr ⟨max bound (c.natAbs + 1), fun t large (root : c + t * f t = 0) => ?_⟩
      -- A root divides the constant term, which is smaller.
      have : c = 0 := Int.eq_zero_of_dvd_of_natAbs_lt_natAbs (d := t) ⟨-f t, by grind⟩ (by omega)
      exact Int.mul_ne_zero (a := t) (by omega) (nonzero t (by omega)) (by omega)

theorem zero_or_zero (hf : IsPolynomial f) (hg : IsPolynomial g) (zero : ∀ t, f t * g t = 0) :
    (∀ t, f t = 0) ∨ ∀ t, g t = 0 := by
  refine hf.zero_or_eventually_ne.imp_right fun ⟨m, hm⟩ => ?_
  refine hg.zero_or_eventually_ne.resolve_right fun ⟨n, hn⟩ => ?_
  exact Int.mul_ne_zero (hm (max m n) (by omega)) (hn (max m n) (by omega)) (zero _)

end IsPolynomial
end Factored
