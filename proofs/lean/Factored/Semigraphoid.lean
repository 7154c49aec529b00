import Factored.Laws.Layers

/-!
# Conditional orthogonality is a compositional semigraphoid

The five axioms, for partitions and with the definitions of the paper.
-/

namespace Factored

/-- The common refinement. -/
instance {α : Type} : Max (Partition α) where
  max X Y := {
    Same s t := X.Same s t ∧ Y.Same s t
    equivalence := {
      refl s := ⟨X.equivalence.refl s, Y.equivalence.refl s⟩
      symm h := ⟨X.equivalence.symm h.1, Y.equivalence.symm h.2⟩
      trans h k := ⟨X.equivalence.trans h.1 k.1, Y.equivalence.trans h.2 k.2⟩ } }

@[inherit_doc instMaxPartition] scoped infixl:68 " ⊔ " => max

variable {F : FactoredSet} {X Y Z W : Partition F.Point} {e : Event F}

theorem Lists.orthogonal_iff {A B : Split F} (hA : Lists A X e) (hB : Lists B Y e) :
    A ⊥ B ↔ F.Orthogonal X Y e := by
  rw [Orthogonal, hA.history_eq, hB.history_eq, FactoredSet.Orthogonal]

namespace FactoredSet

/-- The history of a common refinement is the union of the histories. -/
theorem history_sup : F.history (X ⊔ Y) e = F.history X e ∪ F.history Y e := by
  have hX := generates_history X e
  have hY := generates_history Y e
  refine Set.subset_antisymm (fun b hb => hb _ ⟨?settles, ?untied⟩) ?least
  case settles =>
    exact fun s hs t ht agree => ⟨hX.settles s hs t ht fun b hb => agree b (.inl hb),
      hY.settles s hs t ht fun b hb => agree b (.inr hb)⟩
  case untied =>
    intro s hs t ht r inside outside
    have first := hY.untied s hs t ht _ agree_mix_left agree_mix_right
    have second := hX.untied s hs _ first _ agree_mix_left agree_mix_right
    rw [← mix_eq inside outside]
    factorwise using second
  case least =>
    rintro b (hb | hb) C ⟨settles, untied⟩
    · exact hb C ⟨fun s hs t ht agree => (settles s hs t ht agree).1, untied⟩
    · exact hb C ⟨fun s hs t ht agree => (settles s hs t ht agree).2, untied⟩

private theorem block_sup (s : F.Point) : (Z ⊔ W).block s ∩ e = Z.block s ∩ e ∩ W.block s :=
  Set.ext fun _ => and_right_comm

private theorem orthogonal_iff_restrict (z : Event F) :
    blocks X e ↾ z ⊥ blocks Y e ↾ z ↔ F.Orthogonal X Y (e ∩ z) :=
  ((lists_blocks X e).restrict z).orthogonal_iff ((lists_blocks Y e).restrict z)

private theorem domain_blocks (X Y : Partition F.Point) :
    domain (blocks X e) = domain (blocks Y e) :=
  (lists_blocks X e).domain_eq.trans (lists_blocks Y e).domain_eq.symm

private theorem orthogonal_iff_blocks : blocks X e ⊥ blocks Y e ↔ F.Orthogonal X Y e :=
  (lists_blocks X e).orthogonal_iff (lists_blocks Y e)

/-- **Symmetry.** -/
theorem symmetry (h : F.OrthogonalGiven X Y Z e) : F.OrthogonalGiven Y X Z e :=
  fun s b hY hX => h s b hX hY

/-- **Decomposition.** -/
theorem decomposition (h : F.OrthogonalGiven X (Y ⊔ W) Z e) :
    F.OrthogonalGiven X Y Z e ∧ F.OrthogonalGiven X W Z e :=
  ⟨fun s b hX hY => h s b hX (history_sup ▸ .inl hY),
    fun s b hX hW => h s b hX (history_sup ▸ .inr hW)⟩

/-- **Composition.** -/
theorem composition (hY : F.OrthogonalGiven X Y Z e) (hW : F.OrthogonalGiven X W Z e) :
    F.OrthogonalGiven X (Y ⊔ W) Z e := by
  intro s b hX
  rw [history_sup]
  exact not_or.2 ⟨hY s b hX, hW s b hX⟩

/-- **Weak union.** -/
theorem weak_union (h : F.OrthogonalGiven X (Y ⊔ W) Z e) : F.OrthogonalGiven X Y (Z ⊔ W) e := by
  intro s
  obtain ⟨hY, hW⟩ := decomposition h
  have within := orthogonal_within (domain_blocks X W) (domain_blocks Y W)
    (orthogonal_iff_blocks.2 (hW s)) (orthogonal_iff_blocks.2 (hY s)) (block_mem_blocks s)
  rw [orthogonal_iff_restrict] at within
  exact cast (congrArg _ (by rw [block_sup]; ext; grind)) within

/-- **Contraction.** -/
theorem contraction (hY : F.OrthogonalGiven X Y Z e) (hW : F.OrthogonalGiven X W (Z ⊔ Y) e) :
    F.OrthogonalGiven X (Y ⊔ W) Z e := by
  refine composition hY fun s => orthogonal_iff_blocks.1 ?_
  refine orthogonal_overall (domain_blocks X Y) (domain_blocks W Y)
    (orthogonal_iff_blocks.2 (hY s)) ?_
  intro y hy b varies
  -- A block with a history has a point `t`, which names it as a block of `Z ⊔ Y`.
  obtain ⟨t, ht⟩ := occurs_domain varies
  rw [domain_restrict] at ht
  have named : Z.block s ∩ e ∩ y = (Z ⊔ Y).block t ∩ e := by
    have hy := (lists_blocks Y _).block_eq y hy t ht.2
    have same : Z.Same s t := (hy ▸ ht.2).2.1
    have : Z.block s = Z.block t := Set.ext fun _ =>
      ⟨Z.equivalence.trans (Z.equivalence.symm same), Z.equivalence.trans same⟩
    rw [block_sup, hy, this]
    ext
    grind
  exact (orthogonal_iff_restrict y).2 (named ▸ hW t) b varies

end FactoredSet
end Factored
