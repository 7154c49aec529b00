import Factored.Theory.Split

/-!
# Parallel events

Two events are *parallel* at a factor if their points can trade some set of factors that has it.
A factor is outside a history exactly when the blocks are parallel at it. The events that are
parallel to one event form a ring of sets.
-/

namespace Factored

open Classical

variable {F : FactoredSet} {X : Split F} {C D : Set F.Factor} {b : F.Factor} {e p x y z : Event F}

/-- A point of `x` and a point of `y` may trade their parts in `C`, and stay where they are. -/
def Swap (C : Set F.Factor) (x y : Event F) : Prop :=
  ∀ s ∈ x, ∀ t ∈ y, mix C s t ∈ y ∧ mix C t s ∈ x

/-- The events swap across some set of factors that has `b`. -/
def Parallel (b : F.Factor) (x y : Event F) : Prop := ∃ C, b ∈ C ∧ Swap C x y

/-- The least set of factors that has `b`, and across which `x` is a product. -/
def component (x : Event F) (b : F.Factor) : Set F.Factor :=
  {c | ∀ C, b ∈ C ∧ Swap C x x → c ∈ C}

namespace Swap

theorem univ : Swap .univ x x := fun s hs t ht => ⟨by factorwise using hs, by factorwise using ht⟩

theorem symm (h : Swap C x y) : Swap C y x := fun s hs t ht => (h t ht s hs).symm

theorem trans (hxy : Swap C x y) (occurs : Occurs y) (hyz : Swap C y z) : Swap C x z := by
  obtain ⟨u, hu⟩ := occurs
  intro s hs t ht
  constructor
  · factorwise using (hyz _ (hxy s hs u hu).1 t ht).1
  · factorwise using (hxy s hs _ (hyz u hu t ht).2).2

theorem inter (hxy : Swap C x y) (hxx : Swap D x x) : Swap (C ∩ D) x y := by
  intro s hs t ht
  obtain ⟨kept, traded⟩ := hxx s hs _ (hxy s hs t ht).2
  constructor
  · factorwise using (hxy _ kept t ht).1
  · factorwise using traded

end Swap

theorem mem_component : b ∈ component x b := fun _ h => h.1

theorem swap_component (x : Event F) (b : F.Factor) : Swap (component x b) x x :=
  (F.finite_factors.least (fun C => b ∈ C ∧ Swap C x x) ⟨trivial, .univ⟩
    fun _ _ hC hD => ⟨⟨hC.1, hD.1⟩, hC.2.inter hD.2⟩).2

namespace Parallel

theorem refl : Parallel b x x := ⟨.univ, trivial, .univ⟩

theorem symm : Parallel b x y → Parallel b y x := fun ⟨C, hb, swap⟩ => ⟨C, hb, swap.symm⟩

/-- All events that are parallel to `x` swap with it across one and the same set. -/
theorem swap (h : Parallel b x y) : Swap (component x b) x y := by
  obtain ⟨C, hb, swap⟩ := h
  intro s hs t ht
  have within : C ∩ component x b = component x b :=
    Set.ext fun c => and_iff_right_of_imp fun hc => hc C ⟨hb, swap.trans ⟨t, ht⟩ swap.symm⟩
  exact (within ▸ swap.inter (swap_component x b)) s hs t ht

theorem trans (hxy : Parallel b x y) (occurs : Occurs y) (hyz : Parallel b y z) : Parallel b x z :=
  ⟨component y b, mem_component, hxy.symm.swap.symm.trans occurs hyz.swap⟩

/-- An event is parallel to `p` if it is a union of events that are. -/
theorem of_cover (cover : ∀ t ∈ e, ∃ x, t ∈ x ∧ x ⊆ e ∧ Parallel b p x) : Parallel b p e := by
  refine ⟨component p b, mem_component, fun s hs t ht => ?_⟩
  obtain ⟨x, ht, within, parallel⟩ := cover t ht
  exact (parallel.swap s hs t ht).imp_left (within ·)

theorem union (hx : Parallel b p x) (hy : Parallel b p y) : Parallel b p (x ∪ y) :=
  of_cover fun
    | _, .inl ht => ⟨x, ht, fun _ => .inl, hx⟩
    | _, .inr ht => ⟨y, ht, fun _ => .inr, hy⟩

theorem inter (hx : Parallel b p x) (hy : Parallel b p y) : Parallel b p (x ∩ y) :=
  ⟨component p b, mem_component, fun s hs t ht =>
    ⟨⟨(hx.swap s hs t ht.1).1, (hy.swap s hs t ht.2).1⟩, (hx.swap s hs t ht.1).2⟩⟩

theorem diff (hx : Parallel b p x) (hy : Parallel b p y) : Parallel b p (x \ y) := by
  refine ⟨component p b, mem_component, fun s hs t ht => ?_⟩
  obtain ⟨in_x, in_p⟩ := hx.swap s hs t ht.1
  refine ⟨⟨in_x, fun in_y => ht.2 ?_⟩, in_p⟩
  factorwise using (hy.swap _ in_p _ in_y).1

theorem of_about (all : ∀ x ∈ X, Parallel b p x) (about : About X e) : Parallel b p e :=
  of_cover fun t ht =>
    let ⟨x, hx, ht, within⟩ := about t ht
    ⟨x, ht, within, all x hx⟩

end Parallel

theorem parallel_blocks (steady : b ∉ history X) (hx : x ∈ X) (hy : y ∈ X) : Parallel b x y := by
  refine ⟨(history X)ᶜ, steady, fun s hs t ht => ⟨?_, ?_⟩⟩
  · factorwise using generates_history X y hy t ht s (mem_domain hx hs)
  · factorwise using generates_history X x hx s hs t (mem_domain hy ht)

theorem About.parallel (about : About X e) (steady : b ∉ history X) (hx : x ∈ X) : Parallel b e x :=
  (Parallel.of_about (fun _ => parallel_blocks steady hx) about).symm

/-- If all blocks are parallel to one event that occurs, the factor is outside the history. -/
theorem steady_of_pivot (occurs : Occurs p) (all : ∀ x ∈ X, Parallel b p x) : b ∉ history X := by
  have generates : Generates (component p b)ᶜ X := by
    intro x hx s hs t ⟨y, hy, ht⟩
    factorwise using ((all x hx).swap.symm.trans occurs (all y hy).swap s hs t ht).2
  exact fun hb => generates.history_subset hb mem_component

/-- **Lemma 2.** A factor is outside a history exactly when the blocks are parallel at it. -/
theorem steady_iff : b ∉ history X ↔ ∀ x ∈ X, ∀ y ∈ X, Parallel b x y := by
  refine ⟨fun steady x hx y hy => parallel_blocks steady hx hy, fun all hb => ?_⟩
  obtain ⟨s, x, hx, hs⟩ := occurs_domain hb
  exact steady_of_pivot ⟨s, hs⟩ (all x hx) hb

theorem steady_pair : b ∉ history [x, y] ↔ Parallel b x y := by
  simpa [steady_iff, Parallel.refl] using Parallel.symm

theorem steady_singleton : b ∉ history [x] := by simp [steady_iff, Parallel.refl]

end Factored
