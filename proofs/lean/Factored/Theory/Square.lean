import Factored.Theory.Proportional

/-!
# Squares and their determinants

A *square* is two splits of one event with two blocks each, its rows and its columns. They are
orthogonal exactly when the determinant of the four cells' polynomials is zero.
-/

namespace Factored

variable {F : FactoredSet} {b : F.Factor} {r₀ r₁ c₀ c₁ : Event F}

/-- The rows `r₀`, `r₁` and the columns `c₀`, `c₁` split one event. -/
structure Square (r₀ r₁ c₀ c₁ : Event F) : Prop where
  same : ∀ s, s ∈ r₀ ∨ s ∈ r₁ ↔ s ∈ c₀ ∨ s ∈ c₁
  rows : ∀ s ∈ r₀, s ∉ r₁
  columns : ∀ s ∈ c₀, s ∉ c₁

/-- The determinant of a square. -/
noncomputable abbrev det (r₀ r₁ c₀ c₁ : Event F) (w : Weight F) : Int :=
  Q (r₀ ∩ c₀) w * Q (r₁ ∩ c₁) w - Q (r₀ ∩ c₁) w * Q (r₁ ∩ c₀) w

namespace Square

variable (square : Square r₀ r₁ c₀ c₁)
include square

theorem transpose : Square c₀ c₁ r₀ r₁ :=
  ⟨fun s => (square.same s).symm, square.columns, square.rows⟩

theorem reverse : Square r₁ r₀ c₁ c₀ := by
  cases square
  constructor <;> grind

theorem restrict (e : Event F) : Square (r₀ ∩ e) (r₁ ∩ e) (c₀ ∩ e) (c₁ ∩ e) := by
  cases square
  constructor <;> grind

theorem domain_eq : domain [r₀, r₁] = domain [c₀, c₁] := by
  simpa [Set.ext_iff] using square.same

/-- Each row and each column is the sum of its cells. -/
theorem sums (w : Weight F) :
    Q r₀ w = Q (r₀ ∩ c₀) w + Q (r₀ ∩ c₁) w ∧ Q r₁ w = Q (r₁ ∩ c₀) w + Q (r₁ ∩ c₁) w ∧
    Q c₀ w = Q (r₀ ∩ c₀) w + Q (r₁ ∩ c₀) w ∧ Q c₁ w = Q (r₀ ∩ c₁) w + Q (r₁ ∩ c₁) w := by
  cases square
  refine ⟨?_, ?_, ?_, ?_⟩ <;> apply Q_add <;> grind

theorem det_eq_zero (orthogonal : [r₀, r₁] ⊥ [c₀, c₁]) (w : Weight F) : det r₀ r₁ c₀ c₁ w = 0 := by
  have cell {r c s t} (hs : s ∈ r) (ht : t ∈ c) (hr : r ∈ [r₀, r₁] := by simp)
      (hc : c ∈ [c₀, c₁] := by simp) : mix (history [r₀, r₁]) s t ∈ r ∩ c :=
    orthogonal.mix_mem square.domain_eq hr hc hs ht
  -- Trading the rows' history takes one diagonal to the other.
  have trade (s t) : s ∈ r₀ ∩ c₀ ∧ t ∈ r₁ ∩ c₁ ↔
      mix (history [r₀, r₁]) t s ∈ r₁ ∩ c₀ ∧ mix (history [r₀, r₁]) s t ∈ r₀ ∩ c₁ := by
    refine ⟨fun ⟨hs, ht⟩ => ⟨cell ht.1 hs.2, cell hs.1 ht.2⟩, fun ⟨hs, ht⟩ => ⟨?_, ?_⟩⟩
    · factorwise using cell ht.1 hs.2
    · factorwise using cell hs.1 ht.2
  simp [det, Q_trade trade w w, Int.mul_comm]

theorem orthogonal_of_det (zero : ∀ w, det r₀ r₁ c₀ c₁ w = 0) : [r₀, r₁] ⊥ [c₀, c₁] := by
  intro b varies
  have linear : Linear b fun w => Q r₀ w + Q r₁ w := fun m u n v w => by
    simp only [Q_linear _ b m u n v w]
    grind
  have cross (w) : (Q r₀ w + Q r₁ w) * Q (r₀ ∩ c₀) w = Q r₀ w * Q c₀ w := by
    have := zero w
    simp only [square.sums]
    grind
  have product (u w) : bracket {b} (Q r₀) (Q r₁) u w * bracket {b} (Q c₀) (Q c₁) u w = 0 := by
    have rows :
        bracket {b} (fun w => Q r₀ w + Q r₁ w) (Q r₀) u w = -bracket {b} (Q r₀) (Q r₁) u w := by
      clear zero cross
      grind
    have columns :
        bracket {b} (fun w => Q r₀ w + Q r₁ w) (Q c₀) u w = -bracket {b} (Q c₀) (Q c₁) u w := by
      have total (w) : Q r₀ w + Q r₁ w = Q c₀ w + Q c₁ w := by simp only [square.sums]; omega
      simp only [bracket, total]
      clear zero cross rows total
      grind
    rw [← Int.neg_mul_neg, ← rows, ← columns]
    exact exclusion linear (Q_linear r₀ b) (Q_linear c₀ b) cross u w
  obtain rows | columns := zero_or_zero product
  · exact absurd varies (steady_iff_proportional.2 rows)
  · exact steady_iff_proportional.2 columns

/-- **Lemma 4.** Rows and columns are orthogonal exactly when the determinant is zero. -/
theorem orthogonal_iff : [r₀, r₁] ⊥ [c₀, c₁] ↔ ∀ w, det r₀ r₁ c₀ c₁ w = 0 :=
  ⟨square.det_eq_zero, square.orthogonal_of_det⟩

end Square
end Factored
