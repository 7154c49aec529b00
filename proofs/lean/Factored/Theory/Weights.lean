import Factored.Theory.Polynomial
import Factored.Theory.Split

/-!
# Characteristic polynomials

Give each block of each factor an integer weight. A point's monomial is the product of its blocks'
weights, and `Q x` is the sum of the monomials of the points of `x`. It is treated as a function of
the weights, so no ring of polynomials and no unique factorization is needed.
-/

namespace Factored

open Classical

/-- An integer for each block of each factor. -/
abbrev Weight (F : FactoredSet) := ∀ b : F.Factor, F.Block b → Int

variable {F : FactoredSet} {C : Set F.Factor} {b : F.Factor} {x y z x' y' : Event F}

/-- The product of the weights of a point's blocks, over some factors. -/
def monomial (s : F.Point) (w : Weight F) : List F.Factor → Int
  | [] => 1
  | b :: rest => w b (coordinates s b) * monomial s w rest

/-- The characteristic polynomial of an event. -/
noncomputable def Q (x : Event F) (w : Weight F) : Int :=
  F.finite_points.sum fun s => (if s ∈ x then 1 else 0) * monomial s w F.finite_factors.elements

/-- `Q` adds over disjoint unions. -/
theorem Q_add (union : ∀ s, s ∈ z ↔ s ∈ x ∨ s ∈ y) (disjoint : ∀ s ∈ x, s ∉ y) (w : Weight F) :
    Q z w = Q x w + Q y w := by
  simp only [Q, Finite.sum_add]
  exact Finite.sum_congr _ fun s => by grind

/-! ## The weight of one point -/

/-- The weight that is 1 on the blocks of `s`, and 0 on all others. -/
noncomputable def δ (s : F.Point) : Weight F := fun b v => if v = coordinates s b then 1 else 0

@[simp] theorem splice_δ (s t : F.Point) : splice C (δ s) (δ t) = δ (mix C s t) := by
  funext b v
  by_cases hb : b ∈ C <;> simp [splice, δ, coordinates_mix, hb]

theorem Q_δ (x : Event F) (s : F.Point) : Q x (δ s) = if s ∈ x then 1 else 0 := by
  have monomial_δ (t : F.Point) (factors : List F.Factor) : monomial t (δ s) factors =
      if ∀ b ∈ factors, coordinates t b = coordinates s b then 1 else 0 := by
    induction factors <;> simp only [monomial, δ] <;> grind
  rw [Q, Finite.sum_single _ s]
  · simp [monomial_δ]
  · intro t different
    rw [monomial_δ, if_neg (c := ∀ b ∈ _, _), Int.mul_zero]
    exact fun agree => different (point_ext fun b => agree b (by simp))

/-! ## Trading -/

/-- If trading the parts in `C` takes pairs of points from `x × y` to `x' × y'`, then trading the
same parts of the weights takes one product of polynomials to the other. -/
theorem Q_trade (trade : ∀ s t, s ∈ x ∧ t ∈ y ↔ mix C t s ∈ x' ∧ mix C s t ∈ y') (w u : Weight F) :
    Q x w * Q y u = Q x' (splice C u w) * Q y' (splice C w u) := by
  have monomials (s t : F.Point) (factors : List F.Factor) :
      monomial s w factors * monomial t u factors =
        monomial (mix C t s) (splice C u w) factors *
          monomial (mix C s t) (splice C w u) factors := by
    induction factors with
    | nil => rfl
    | cons b rest ih =>
      by_cases hb : b ∈ C <;> simp only [monomial, splice, coordinates_mix, hb, if_true, if_false]
        <;> grind
  let swap : F.Point × F.Point → F.Point × F.Point := fun (s, t) => (mix C t s, mix C s t)
  have involution (pair) : swap (swap pair) = pair := by
    apply Prod.ext <;> simp only [swap] <;> factorwise
  simp only [Q, Finite.sum_mul_sum]
  refine .trans (Finite.sum_congr _ fun (s, t) => ?_)
    (Finite.sum_involution _ swap involution _).symm
  have := trade s t
  have := monomials s t F.finite_factors.elements
  simp only [swap]
  clear trade monomials involution
  grind

/-! ## Linearity -/

/-- A linear combination of two weights. -/
def combine (m : Int) (u : Weight F) (n : Int) (v : Weight F) : Weight F :=
  fun b block => m * u b block + n * v b block

/-- The function is linear in the weights of one factor. -/
def Linear (b : F.Factor) (f : Weight F → Int) : Prop :=
  ∀ m u n v w, f (splice {b} (combine m u n v) w) = m * f (splice {b} u w) + n * f (splice {b} v w)

theorem Q_linear (x : Event F) (b : F.Factor) : Linear b (Q x) := by
  intro m u n v w
  have unread (s : F.Point) (u : Weight F) (factors : List F.Factor) (absent : b ∉ factors) :
      monomial s (splice {b} u w) factors = monomial s w factors := by
    induction factors <;> simp only [monomial, splice] <;> grind
  have linear (s : F.Point) (factors : List F.Factor) (nodup : factors.Nodup) (hb : b ∈ factors) :
      monomial s (splice {b} (combine m u n v) w) factors =
        m * monomial s (splice {b} u w) factors + n * monomial s (splice {b} v w) factors := by
    induction factors with
    | nil => cases hb
    | cons c rest ih =>
      obtain ⟨absent, nodup⟩ := List.nodup_cons.1 nodup
      obtain rfl | later := List.mem_cons.1 hb
      · simp [monomial, unread _ _ _ absent, splice, combine, Int.add_mul, Int.mul_assoc]
      · have : c ≠ b := fun same => absent (same ▸ later)
        simp [monomial, ih nodup later, splice, this, Int.mul_add, Int.mul_left_comm]
  simp only [Q, Finite.mul_sum, Finite.sum_add]
  refine Finite.sum_congr _ fun s => ?_
  simp [linear s _ F.finite_factors.nodup_elements, Int.mul_add, Int.mul_left_comm]

/-! ## No zero divisors -/

/-- Weights that are polynomials in one integer. -/
def IsCurve (γ : Int → Weight F) : Prop := ∀ b v, IsPolynomial fun t => γ t b v

variable {γ η : Int → Weight F}

theorem IsCurve.const (w : Weight F) : IsCurve fun _ => w := fun _ _ => .const _

theorem IsCurve.splice (hγ : IsCurve γ) (hη : IsCurve η) :
    IsCurve fun t => splice C (γ t) (η t) := by
  intro b v
  by_cases hb : b ∈ C
  · simpa [Factored.splice, hb] using hγ b v
  · simpa [Factored.splice, hb] using hη b v

theorem IsCurve.polynomial_Q (hγ : IsCurve γ) : IsPolynomial fun t => Q x (γ t) := by
  have monomials (s : F.Point) (factors : List F.Factor) :
      IsPolynomial fun t => monomial s (γ t) factors := by
    induction factors with
    | nil => exact .const 1
    | cons b _ ih => exact (hγ b _).mul ih
  unfold Q Finite.sum
  induction F.finite_points.elements with
  | nil => exact .const 0
  | cons s _ ih => exact ((monomials s _).scale _).add ih

theorem exists_line (u w : Weight F) : ∃ γ, IsCurve γ ∧ γ 0 = u ∧ γ 1 = w :=
  ⟨fun t b v => u b v + t * (w b v - u b v), fun _ _ => .horner _ (.const _), by simp,
    by funext b v; grind⟩

/-- A function of two weights is polynomial if it is so along all curves. -/
def Polynomial (f : Weight F → Weight F → Int) : Prop :=
  ∀ γ η, IsCurve γ → IsCurve η → IsPolynomial fun t => f (γ t) (η t)

/-- Prove that sums and products of characteristic polynomials at spliced weights are polynomial. -/
macro "polynomial" : tactic =>
  `(tactic| (intro _ _ _ _
             repeat' with_reducible first
               | assumption
               | exact IsCurve.const _
               | apply IsCurve.splice
               | apply IsCurve.polynomial_Q
               | apply IsPolynomial.sub
               | apply IsPolynomial.add
               | apply IsPolynomial.mul))

/-- If a product of polynomials is zero, so is one of them: look along the line from where the first
is not zero to where the second is not. -/
theorem zero_or_zero {f g : Weight F → Weight F → Int} (zero : ∀ u w, f u w * g u w = 0)
    (hf : Polynomial f := by polynomial) (hg : Polynomial g := by polynomial) :
    (∀ u w, f u w = 0) ∨ ∀ u w, g u w = 0 := by
  refine or_iff_not_imp_right.2 fun nonzero u w => ?_
  obtain ⟨u', w', nonzero⟩ : ∃ u' w', g u' w' ≠ 0 := by simpa using nonzero
  obtain ⟨γ, hγ, rfl, rfl⟩ := exists_line u u'
  obtain ⟨η, hη, rfl, rfl⟩ := exists_line w w'
  obtain first | second := (hf γ η hγ hη).zero_or_zero (hg γ η hγ hη) fun _ => zero _ _
  · exact first 0
  · exact absurd (second 1) nonzero

end Factored
