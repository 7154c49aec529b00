import Factored.Laws.Elementary
import Factored.Theory.Square

/-!
# The laws `entanglement`, `diagonal` and `knot`

They speak of the four cells of a square.
-/

namespace Factored

open Classical

variable {F : FactoredSet} {X Y : Split F} {H J M : Set F.Factor} {b : F.Factor}
  {a e c d x y r₀ r₁ c₀ c₁ : Event F}

/-! ## Entanglement -/

/-- In a table of cells `a e / c d`, a row that is orthogonal to both columns has no factor that the
other row lacks: for such a factor would make `c`, `a`, `e` and `d` parallel. -/
private theorem row_history_subset (ha : Occurs a) (he : Occurs e) (left : [c, d] ⊥ [a, c])
    (right : [c, d] ⊥ [e, d]) : history [c, d] ⊆ history [a, e] := by
  refine fun b varies => byContradiction fun steady => steady_pair.2 ?_ varies
  exact (((steady_pair.1 (left b varies)).symm.trans ha (steady_pair.1 steady)).trans he
    (steady_pair.1 (right b varies)))

private theorem row_history_eq (ha : Occurs a) (he : Occurs e) (hc : Occurs c) (hd : Occurs d)
    (crossed : ∀ row ∈ [[a, e], [c, d]], row ⊥ [a, c] ∧ row ⊥ [e, d]) :
    history [c, d] = history [a, e] := by
  obtain ⟨top_left, top_right⟩ := crossed [a, e] (by simp)
  obtain ⟨bottom_left, bottom_right⟩ := crossed [c, d] (by simp)
  rw [Orthogonal, history_pair_comm a c] at top_left
  rw [Orthogonal, history_pair_comm e d] at top_right
  exact Set.subset_antisymm (row_history_subset ha he bottom_left bottom_right)
    (row_history_subset hc hd top_left top_right)

/-- If `J` generates `Y` within each block of `X`, and a disjoint `H` generates `X` within each
block of `Y`, and all cells occur, then `J` generates `Y`. -/
private theorem generates_of_within (same : domain X = domain Y) (disjoint : ∀ b ∈ J, b ∉ H)
    (cells : ∀ x ∈ X, ∀ y ∈ Y, Occurs (x ∩ y)) (hJ : ∀ x ∈ X, Generates J (Y ↾ x))
    (hH : ∀ y ∈ Y, Generates H (X ↾ y)) : Generates J Y := by
  intro y hy s hs t ht
  obtain ⟨x, hx, in_x⟩ : t ∈ domain X := same ▸ ht
  obtain ⟨u, hu⟩ := cells x hx y hy
  -- Move `s` along `H` into the block of `t`, and mix there.
  have moved : mix H u s ∈ x ∩ y :=
    hH y hy _ (mem_restrict hx) u hu s (by simp [same, mem_domain hy hs, hs])
  have mixed := hJ x hx _ (mem_restrict hy) _ moved.symm t (by simp [ht, in_x])
  clear cells hJ hH
  factorwise using mixed.1

/-- **entanglement.** If all cells occur, and the columns within each row are orthogonal to the rows
within each column, then rows and columns are orthogonal. -/
theorem Laws.entanglement (square : Square r₀ r₁ c₀ c₁)
    (cells : ∀ r ∈ [r₀, r₁], ∀ c ∈ [c₀, c₁], Occurs (r ∩ c))
    (crossed : ∀ r ∈ [r₀, r₁], ∀ c ∈ [c₀, c₁], [c₀, c₁] ↾ r ⊥ [r₀, r₁] ↾ c) :
    [r₀, r₁] ⊥ [c₀, c₁] := by
  have ⟨⟨ha, he⟩, hc, hd⟩ : (Occurs (r₀ ∩ c₀) ∧ Occurs (r₀ ∩ c₁)) ∧
      Occurs (r₁ ∩ c₀) ∧ Occurs (r₁ ∩ c₁) := by simpa using cells
  have row (r) : [c₀, c₁] ↾ r = [r ∩ c₀, r ∩ c₁] := by simp [Set.inter_comm]
  simp only [row] at crossed
  simp at crossed
  -- Both rows have one history, and so have both columns.
  have rows : history ([c₀, c₁] ↾ r₁) = history ([c₀, c₁] ↾ r₀) := by
    rw [row, row]
    exact row_history_eq ha he hc hd (by simpa using crossed)
  have columns : history ([r₀, r₁] ↾ c₁) = history ([r₀, r₁] ↾ c₀) :=
    row_history_eq ha hc he hd (by simp [crossed, Orthogonal.symm])
  have disjoint : [c₀, c₁] ↾ r₀ ⊥ [r₀, r₁] ↾ c₀ := row r₀ ▸ crossed.1.1
  have hJ : ∀ r ∈ [r₀, r₁], Generates (history ([c₀, c₁] ↾ r₀)) ([c₀, c₁] ↾ r) :=
    List.forall_mem_cons.2
      ⟨generates_history _, List.forall_mem_singleton.2 (rows ▸ generates_history _)⟩
  have hH : ∀ c ∈ [c₀, c₁], Generates (history ([r₀, r₁] ↾ c₀)) ([r₀, r₁] ↾ c) :=
    List.forall_mem_cons.2
      ⟨generates_history _, List.forall_mem_singleton.2 (columns ▸ generates_history _)⟩
  have of_columns := generates_of_within square.domain_eq disjoint cells hJ hH
  have of_rows := generates_of_within square.domain_eq.symm disjoint.symm
    (fun c hc r hr => Set.inter_comm r c ▸ cells r hr c hc) hH hJ
  exact fun b in_rows in_columns =>
    disjoint b (of_columns.history_subset in_columns) (of_rows.history_subset in_rows)

/-! ## Diagonals of an orthogonal square -/

section
variable (square : Square r₀ r₁ c₀ c₁) (orthogonal : [r₀, r₁] ⊥ [c₀, c₁])
include square orthogonal

private theorem parallel_in_column (steady : b ∉ history [r₀, r₁]) (hy : y ∈ [c₀, c₁] := by simp) :
    Parallel b (r₀ ∩ y) (r₁ ∩ y) :=
  steady_pair.1 fun varies => steady ((Laws.invariance orthogonal square.domain_eq hy).1 varies)

private theorem parallel_in_row (steady : b ∉ history [c₀, c₁]) (hx : x ∈ [r₀, r₁] := by simp) :
    Parallel b (x ∩ c₀) (x ∩ c₁) := by
  simpa only [Set.inter_comm x] using parallel_in_column square.transpose orthogonal.symm steady hx

/-- **diagonal.** In an orthogonal square, a factor that bears on which diagonal a point is on bears
on which end of a diagonal it is at, if both ends occur. -/
theorem Laws.diagonal (top : Occurs (r₀ ∩ c₀)) (bottom : Occurs (r₁ ∩ c₁)) :
    history [r₀ ∩ c₀ ∪ r₁ ∩ c₁, r₀ ∩ c₁ ∪ r₁ ∩ c₀] ⊆ history [r₀ ∩ c₀, r₁ ∩ c₁] := by
  refine fun b varies => byContradiction fun steady => ?_
  have ends : Parallel b (r₀ ∩ c₀) (r₁ ∩ c₁) := steady_pair.1 steady
  have ⟨beside, below⟩ : Parallel b (r₀ ∩ c₀) (r₀ ∩ c₁) ∧ Parallel b (r₀ ∩ c₀) (r₁ ∩ c₀) := by
    by_cases rows : b ∈ history [r₀, r₁]
    · have columns := orthogonal b rows
      exact ⟨parallel_in_row square orthogonal columns,
        ends.trans bottom (parallel_in_row square orthogonal columns).symm⟩
    · exact ⟨ends.trans bottom (parallel_in_column square orthogonal rows).symm,
        parallel_in_column square orthogonal rows⟩
  exact steady_of_pivot top (by simpa using ⟨Parallel.refl.union ends, beside.union below⟩) varies

/-- Let the diagonal be a product across `M`. If the part of a point in `M` can bring it into the
first column from the second, then `M` has the whole history of the rows. -/
private theorem rows_subset (product : IsProduct M (r₀ ∩ c₀ ∪ r₁ ∩ c₁)) {p q : F.Point}
    (hp : p ∈ c₀) (hq : q ∈ c₁) (mixed : mix M p q ∈ c₀) : history [r₀, r₁] ⊆ M := by
  have cell {r c s t} (hs : s ∈ r) (ht : t ∈ c) (hr : r ∈ [r₀, r₁] := by simp)
      (hc : c ∈ [c₀, c₁] := by simp) : mix (history [r₀, r₁]) s t ∈ r ∩ c :=
    orthogonal.mix_mem square.domain_eq hr hc hs ht
  suffices Generates (history [r₀, r₁] ∩ M) [r₀, r₁] from fun b hb => (this.history_subset hb).2
  intro r hr s hs t ht
  -- Move `t` onto the diagonal, with a column that is `q` outside `M`.
  obtain ⟨t', t_on, t_outside⟩ : ∃ t', mix (history [r₀, r₁]) t t' ∈ r₀ ∩ c₀ ∪ r₁ ∩ c₁ ∧
      ∀ b, b ∉ M → coordinates t' b = coordinates q b := by
    obtain ht | ht : t ∈ r₀ ∨ t ∈ r₁ := by simpa using ht
    · exact ⟨_, .inl (cell ht mixed), fun b hb => by simp [coordinates_mix, hb]⟩
    · exact ⟨_, .inr (cell ht hq), fun _ _ => rfl⟩
  -- Move `s` onto the diagonal too, with a column `c` that survives mixing with `q`.
  obtain ⟨c, hc, s', s_in, survives, paired⟩ : ∃ c ∈ [c₀, c₁], ∃ s' ∈ c, mix M s' q ∈ c ∧
      ∀ u ∈ c, u ∈ r ↔ u ∈ r₀ ∩ c₀ ∪ r₁ ∩ c₁ := by
    have := square.columns
    clear cell t_outside
    obtain rfl | rfl : r = r₀ ∨ r = r₁ := by simpa using hr
    · exact ⟨c₀, by simp, p, hp, mixed, by grind⟩
    · exact ⟨c₁, by simp, q, hq, by simpa using hq, by grind⟩
  have s_cell := cell hs s_in hr hc
  -- Their mixture is on the diagonal and in the column `c`, and so in the row `r`.
  have on_diagonal := product _ ((paired _ s_cell.2).1 s_cell.1) _ t_on
  have in_column : mix M (mix (history [r₀, r₁]) s s') (mix (history [r₀, r₁]) t t') ∈ c := by
    refine mem_of_agree hc survives (by simpa using on_diagonal.imp And.right And.right)
      fun b hb => ?_
    by_cases inside : b ∈ M <;> simp [coordinates_mix, orthogonal.symm b hb, inside, t_outside]
  have in_row := (paired _ in_column).2 on_diagonal
  clear cell paired
  factorwise using generates_history _ r hr _ in_row t ht

/-- If the diagonal is a product across `M`, and the part in `M` decides at which end a mixture of
its ends lies, then `M` has the whole history of the diagonal. -/
private theorem diagonal_subset (product : IsProduct M (r₀ ∩ c₀ ∪ r₁ ∩ c₁)) {p q : F.Point}
    (hp : p ∈ r₀ ∩ c₀) (hq : q ∈ r₁ ∩ c₁) (mixed : mix M p q ∈ r₀ ∩ c₀) :
    history [r₀ ∩ c₀, r₁ ∩ c₁] ⊆ M := by
  have rows := rows_subset square orthogonal product hp.2 hq.2 mixed.2
  have columns := rows_subset square.transpose orthogonal.symm
    (by rwa [Set.inter_comm c₀, Set.inter_comm c₁]) hp.1 hq.1 mixed.1
  have between : Occurs (r₀ ∩ c₁) :=
    Laws.support orthogonal square.domain_eq (by simp) (by simp) ⟨p, hp.1⟩ ⟨q, hq.2⟩
  refine fun b varies => byContradiction fun outside => steady_pair.2 ?_ varies
  exact (parallel_in_row square orthogonal (mt (columns ·) outside)).trans between
    (parallel_in_column square orthogonal (mt (rows ·) outside))

/-- **knot.** In an orthogonal square, a split about a diagonal has all of the diagonal's history,
or none of it. -/
theorem Laws.knot (about : About Y (r₀ ∩ c₀ ∪ r₁ ∩ c₁)) (tied : ¬ [r₀ ∩ c₀, r₁ ∩ c₁] ⊥ Y) :
    history [r₀ ∩ c₀, r₁ ∩ c₁] ⊆ history Y := by
  intro b varies
  obtain ⟨p, hp, q, hq⟩ : ∃ p ∈ r₀ ∩ c₀, ∃ q, q ∈ r₁ ∩ c₁ := byContradiction fun empty =>
    steady_pair.2 ⟨.univ, trivial, fun p hp q hq => (empty ⟨p, hp, q, hq⟩).elim⟩ varies
  obtain top | bottom := about.isProduct p (.inl hp) q (.inr hq)
  · exact diagonal_subset square orthogonal about.isProduct hp hq top varies
  -- Otherwise the square read backwards puts the history into the complement.
  have backwards : [r₁, r₀] ⊥ [c₁, c₀] := by
    rwa [Orthogonal, history_pair_comm r₁, history_pair_comm c₁]
  have avoids : history [r₁ ∩ c₁, r₀ ∩ c₀] ⊆ (history Y)ᶜ :=
    diagonal_subset square.reverse backwards (Set.union_comm .. ▸ about.isProduct.compl) hq hp
      (by factorwise using bottom)
  rw [history_pair_comm] at avoids
  exact absurd (fun _ hb => avoids hb) tied

end
end Factored
