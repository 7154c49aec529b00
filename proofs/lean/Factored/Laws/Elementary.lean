import Factored.Theory.Parallel

/-!
# The laws that follow from mixing points

`cover`, `witness`, `spread`, `separation`, `restriction`, `support` and `invariance`.
Each law is stated for the events of one factored set. `laws.md` has them in prose.
-/

namespace Factored.Laws

open Classical

variable {F : FactoredSet} {X Y : Split F} {b : F.Factor} {e x y : Event F}

/-- **cover.** If an event occurs, so does one of any events that cover it. -/
theorem cover (covered : e ⊆ domain X) (occurs : Occurs e) : ∃ x ∈ X, Occurs x :=
  let ⟨s, hs⟩ := occurs
  let ⟨x, hx, hs⟩ := covered hs
  ⟨x, hx, s, hs⟩

/-- **witness.** If this factor meets a pattern, some factor does. -/
theorem witness {pattern : F.Factor → Prop} (meets : pattern b) : ∃ c, pattern c := ⟨b, meets⟩

/-- **spread.** If a split into disjoint blocks has a history, no block is its whole domain. -/
theorem spread (disjoint : ∀ y ∈ X, ∀ s ∈ y, s ∈ x → y = x) (varies : b ∈ history X) :
    Occurs (domain X \ x) := by
  refine byContradiction fun empty => steady_singleton (x := x) (history_mono ?_ varies)
  intro y hy ⟨s, hs⟩
  have in_x : s ∈ x := byContradiction fun outside => empty ⟨s, mem_domain hy hs, outside⟩
  simp [disjoint y hy s hs in_x]

/-- **separation.** If a block and the rest of the domain both occur, the history is not empty. -/
theorem separation (hx : x ∈ X) (inside : Occurs x) (outside : Occurs (domain X \ x)) :
    ∃ b, b ∈ history X := by
  obtain ⟨s, hs⟩ := inside
  obtain ⟨t, ht, not_x⟩ := outside
  exact byContradiction fun empty => not_x (mem_of_agree hx hs ht fun b hb => (empty ⟨b, hb⟩).elim)

/-- **restriction.** A split is tied to each restriction of it that is not constant. -/
theorem restriction (within : e ⊆ domain X) (hx : x ∈ X) (inside : Occurs (x ∩ e))
    (outside : Occurs (e \ x)) : ¬ X ⊥ X ↾ e := by
  obtain ⟨s, hs⟩ := inside
  obtain ⟨t, ht, not_x⟩ := outside
  intro orthogonal
  have mixed : mix (history (X ↾ e)) s t ∈ x ∩ e :=
    generates_history _ _ (mem_restrict hx) s hs t (by simp [within ht, ht])
  refine not_x (mem_of_agree hx mixed.1 (within ht) fun b hb => ?_)
  simp [coordinates_mix, orthogonal b hb]

/-- **support.** Blocks of orthogonal splits that occur, occur together. -/
theorem support (orthogonal : X ⊥ Y) (same : domain X = domain Y) (hx : x ∈ X) (hy : y ∈ Y) :
    Occurs x → Occurs y → Occurs (x ∩ y) :=
  fun ⟨_, hs⟩ ⟨_, ht⟩ => ⟨_, orthogonal.mix_mem same hx hy hs ht⟩

/-- **invariance.** A block of an orthogonal split adds nothing to a history. If the block occurs,
it takes nothing away. -/
theorem invariance (orthogonal : X ⊥ Y) (same : domain X = domain Y) (hy : y ∈ Y) :
    history (X ↾ y) ⊆ history X ∧ (Occurs y → history X ⊆ history (X ↾ y)) := by
  have shrinks : history (X ↾ y) ⊆ history X :=
    Generates.history_subset <| List.forall_mem_map.2 fun x hx s hs t ht =>
      orthogonal.mix_mem same hx hy hs.1 (domain_restrict ▸ ht).2
  refine ⟨shrinks, fun ⟨u, hu⟩ => Generates.history_subset fun x hx s hs t ⟨x', hx', ht⟩ => ?_⟩
  -- Move both points into `y`, mix them there, and put `t` back outside the history of `X`.
  have moved_s := orthogonal.mix_mem same hx hy hs hu
  have moved_t := orthogonal.mix_mem same hx' hy ht hu
  have mixed :=
    generates_history (X ↾ y) _ (mem_restrict hx) _ moved_s _
      (mem_domain (mem_restrict hx') moved_t)
  factorwise using generates_history X x hx _ mixed.1 t (mem_domain hx' ht)

end Factored.Laws
