import Factored.Laws.Closure
import Factored.Laws.Elementary
import Factored.Theory.Square

/-!
# The laws `mixture` and `layers`

These are the two that need polynomials.
-/

namespace Factored

open Classical

variable {F : FactoredSet} {X Y Z : Split F} {b : F.Factor} {z r₀ r₁ c₀ c₁ l₀ l₁ : Event F}

/-- **mixture.** If a factor bears on the rows, and on the columns neither overall nor within a row,
then rows and columns are orthogonal. -/
theorem Laws.mixture (square : Square r₀ r₁ c₀ c₁) (rows : b ∈ history [r₀, r₁])
    (columns : b ∉ history [c₀, c₁]) (first : b ∉ history ([c₀, c₁] ↾ r₀))
    (second : b ∉ history ([c₀, c₁] ↾ r₁)) : [r₀, r₁] ⊥ [c₀, c₁] := by
  simp only [restrict_pair, Set.inter_comm c₀, Set.inter_comm c₁] at first second
  have product (u w) : bracket {b} (Q r₀) (Q r₁) u w * det r₀ r₁ c₀ c₁ w = 0 := by
    have overall := steady_iff_proportional.1 columns u w
    have in_first := steady_iff_proportional.1 first u w
    have in_second := steady_iff_proportional.1 second u w
    simp only [bracket, square.sums] at overall ⊢
    grind
  obtain proportional | zero := zero_or_zero product
  · exact absurd rows (steady_iff_proportional.2 proportional)
  · exact square.orthogonal_of_det fun w => zero w w

/-- What is orthogonal to `Y` and to the layers is orthogonal to `Y` within each layer. -/
theorem orthogonal_within (hX : domain X = domain Z) (hY : domain Y = domain Z) (side : X ⊥ Z)
    (overall : X ⊥ Y) (hz : z ∈ Z) : X ↾ z ⊥ Y ↾ z := by
  intro b within
  have varies : b ∈ history X := (Laws.invariance side hX hz).1 within
  have pooled : b ∉ history (Y ++ Z) :=
    steady_of_nested (overall b varies) (side b varies) (hY ▸ about_domain)
  refine steady_of_built pooled (List.forall_mem_map.2 fun y hy => ?_)
  exact .inter (.about (about_block (by simp [hy]))) (.about (about_block (by simp [hz])))

/-- What is orthogonal to the layers, and to `Y` within each, is orthogonal to `Y`. -/
theorem orthogonal_overall (hX : domain X = domain Z) (hY : domain Y = domain Z) (side : X ⊥ Z)
    (within : ∀ z ∈ Z, X ↾ z ⊥ Y ↾ z) : X ⊥ Y := by
  intro b varies in_Y
  -- Each block of `Y` is a union of its parts in the layers, and those are parallel to the domain.
  refine steady_of_pivot (occurs_domain in_Y) (fun y hy => .of_cover fun t ht => ?_) in_Y
  obtain ⟨z, hz, in_z⟩ : t ∈ domain Z := hY ▸ mem_domain hy ht
  have steady : b ∉ history (Y ↾ z) :=
    within z hz b ((Laws.invariance side hX hz).2 ⟨t, in_z⟩ varies)
  have layer : domain (Y ↾ z) = z := by
    rw [domain_restrict, hY]
    exact Set.ext fun s => and_iff_right_of_imp (mem_domain hz)
  have to_layer : Parallel b (domain Y) z := hY ▸ about_domain.parallel (side b varies) hz
  have to_part := about_domain.parallel steady (mem_restrict hy)
  rw [layer] at to_part
  exact ⟨y ∩ z, ⟨ht, in_z⟩, fun _ => And.left, to_layer.trans ⟨t, in_z⟩ to_part⟩

/-- Rows and columns that are orthogonal overall and within both layers cannot both be tied to the
layers. This is the law of total covariance. -/
theorem weak_transitivity (square : Square r₀ r₁ c₀ c₁) (rows : Square r₀ r₁ l₀ l₁)
    (overall : [r₀, r₁] ⊥ [c₀, c₁]) (first : [r₀, r₁] ↾ l₀ ⊥ [c₀, c₁] ↾ l₀)
    (second : [r₀, r₁] ↾ l₁ ⊥ [c₀, c₁] ↾ l₁) : [r₀, r₁] ⊥ [l₀, l₁] ∨ [c₀, c₁] ⊥ [l₀, l₁] := by
  have columns : Square c₀ c₁ l₀ l₁ :=
    ⟨fun s => (square.same s).symm.trans (rows.same s), square.columns, rows.columns⟩
  have product (_ w : Weight F) : det r₀ r₁ l₀ l₁ w * det c₀ c₁ l₀ l₁ w = 0 := by
    have D := square.det_eq_zero overall w
    have D₀ := (square.restrict l₀).det_eq_zero first w
    have D₁ := (square.restrict l₁).det_eq_zero second w
    -- Write everything in the polynomials of the eight cells.
    have cell (r c : Event F) (hr : r = r₀ ∨ r = r₁) :
        Q (r ∩ c) w = Q (r ∩ l₀ ∩ (c ∩ l₀)) w + Q (r ∩ l₁ ∩ (c ∩ l₁)) w := by
      clear D D₀ D₁
      cases rows
      apply Q_add <;> grind
    simp only [det, cell r₀ _ (.inl rfl), cell r₁ _ (.inr rfl)] at D
    simp only [det, (square.restrict l₀).sums, (square.restrict l₁).sums] at D₀ D₁ ⊢
    clear cell
    grind
  exact (zero_or_zero product).imp (fun zero => rows.orthogonal_of_det fun w => zero w w)
    fun zero => columns.orthogonal_of_det fun w => zero w w

/-- Any three of four statements imply the fourth. -/
def AnyThreeGiveTheFourth (p q r s : Prop) : Prop :=
  (q → r → s → p) ∧ (p → r → s → q) ∧ (p → q → s → r) ∧ (p → q → r → s)

/-- **layers.** Any three of these imply the fourth: rows and columns are orthogonal; they are so
within the first layer; within the second; one of them is orthogonal to the layers. -/
theorem Laws.layers (square : Square r₀ r₁ c₀ c₁) (rows : Square r₀ r₁ l₀ l₁) :
    AnyThreeGiveTheFourth ([r₀, r₁] ⊥ [c₀, c₁]) ([r₀, r₁] ↾ l₀ ⊥ [c₀, c₁] ↾ l₀)
      ([r₀, r₁] ↾ l₁ ⊥ [c₀, c₁] ↾ l₁) ([r₀, r₁] ⊥ [l₀, l₁] ∨ [c₀, c₁] ⊥ [l₀, l₁]) := by
  have hR := rows.domain_eq
  have hC := square.domain_eq.symm.trans hR
  have within {l} (hl : l ∈ [l₀, l₁]) (overall : [r₀, r₁] ⊥ [c₀, c₁]) :
      [r₀, r₁] ⊥ [l₀, l₁] ∨ [c₀, c₁] ⊥ [l₀, l₁] → [r₀, r₁] ↾ l ⊥ [c₀, c₁] ↾ l
    | .inl side => orthogonal_within hR hC side overall hl
    | .inr side => (orthogonal_within hC hR side overall.symm hl).symm
  refine ⟨?_, fun overall _ => within (by simp) overall, fun overall _ => within (by simp) overall,
    weak_transitivity square rows⟩
  rintro first second (side | side)
  · exact orthogonal_overall hR hC side (by simpa using ⟨first, second⟩)
  · exact (orthogonal_overall hC hR side (by simpa using ⟨first.symm, second.symm⟩)).symm

end Factored
