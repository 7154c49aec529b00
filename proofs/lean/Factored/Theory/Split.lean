import Factored.Theory.Product

/-!
# Splits and their histories

The laws speak of *splits*: lists of events, called blocks, whose union is the *domain*. A split
stands for a partition given an event, and has the same history (`Lists.history_eq`). Its blocks
may be empty, and only where a statement says so must they be disjoint.
-/

namespace Factored

open Classical

/-- A set of points. -/
abbrev Event (F : FactoredSet) := Set F.Point

/-- A list of events, its blocks. -/
abbrev Split (F : FactoredSet) := List (Event F)

variable {F : FactoredSet} {X Y : Split F} {C D : Set F.Factor} {b : F.Factor} {e x y : Event F}
  {s t : F.Point}

/-- The event is not empty. -/
def Occurs (x : Event F) : Prop := ∃ s, s ∈ x

/-- The union of the blocks. -/
def domain (X : Split F) : Event F := {s | ∃ x ∈ X, s ∈ x}

/-- Each block, cut down to an event. -/
def restrict (X : Split F) (e : Event F) : Split F := X.map (· ∩ e)

@[inherit_doc] scoped infixl:65 " ↾ " => restrict

/-- The split of all points into the domain and the rest. -/
def frame (X : Split F) : Split F := [domain X, (domain X)ᶜ]

/-- A split is *about* each event that is a union of its blocks. -/
def About (X : Split F) (e : Event F) : Prop := ∀ s ∈ e, ∃ x ∈ X, s ∈ x ∧ x ⊆ e

/-- The event is a product of a set of joint values of `C` and one of the other factors. -/
def IsProduct (C : Set F.Factor) (e : Event F) : Prop := ∀ s ∈ e, ∀ t ∈ e, mix C s t ∈ e

/-- Within the domain, a point stays in its block whatever happens outside `C`. -/
def Generates (C : Set F.Factor) (X : Split F) : Prop :=
  ∀ x ∈ X, ∀ s ∈ x, ∀ t ∈ domain X, mix C s t ∈ x

/-- The least set of factors that generates a split. -/
def history (X : Split F) : Set F.Factor := {b | ∀ C, Generates C X → b ∈ C}

/-- The histories are disjoint. Splits that are not orthogonal are *tied*. -/
def Orthogonal (X Y : Split F) : Prop := ∀ b ∈ history X, b ∉ history Y

@[inherit_doc] scoped infix:50 " ⊥ " => Orthogonal

/-! ## Domains and restrictions -/

theorem mem_domain (hx : x ∈ X) (hs : s ∈ x) : s ∈ domain X := ⟨x, hx, hs⟩

@[simp] theorem domain_pair : domain [x, y] = x ∪ y := by ext; simp [domain]

@[simp] theorem restrict_pair : [x, y] ↾ e = [x ∩ e, y ∩ e] := rfl

theorem mem_restrict (hx : x ∈ X) : x ∩ e ∈ X ↾ e := List.mem_map_of_mem hx

@[simp] theorem domain_restrict : domain (X ↾ e) = domain X ∩ e := by
  apply Set.subset_antisymm
  · intro s ⟨_, hx, hs⟩
    obtain ⟨x, hx', rfl⟩ := List.mem_map.1 hx
    exact ⟨mem_domain hx' hs.1, hs.2⟩
  · exact fun s ⟨⟨x, hx, hs⟩, he⟩ => mem_domain (mem_restrict hx) ⟨hs, he⟩

theorem about_block (hx : x ∈ X) : About X x := fun _ hs => ⟨x, hx, hs, fun _ => id⟩

theorem about_domain : About X (domain X) :=
  fun _ ⟨x, hx, hs⟩ => ⟨x, hx, hs, fun _ => mem_domain hx⟩

theorem About.mono (about : About X e) (more : X ⊆ Y) : About Y e := fun s hs =>
  let ⟨x, hx, within⟩ := about s hs
  ⟨x, more hx, within⟩

theorem About.subset_domain (about : About X e) : e ⊆ domain X := fun s hs =>
  let ⟨_, hx, hs, _⟩ := about s hs
  mem_domain hx hs

/-! ## Histories -/

theorem Generates.inter (hC : Generates C X) (hD : Generates D X) : Generates (C ∩ D) X := by
  intro x hx s hs t ht
  factorwise using hC x hx _ (hD x hx s hs t ht) t ht

theorem generates_history (X : Split F) : Generates (history X) X :=
  F.finite_factors.least (Generates · X) (fun x _ s hs t _ => by factorwise using hs)
    fun _ _ => Generates.inter

theorem Generates.history_subset (h : Generates C X) : history X ⊆ C := fun _ hb => hb C h

/-- Points of the domain that agree on the history are in one block. -/
theorem mem_of_agree (hx : x ∈ X) (hs : s ∈ x) (ht : t ∈ domain X)
    (agree : ∀ b ∈ history X, coordinates s b = coordinates t b) : t ∈ x := by
  factorwise using generates_history X x hx s hs t ht

/-- A history grows with the set of blocks that occur. -/
theorem history_mono (more : ∀ x ∈ X, Occurs x → x ∈ Y) : history X ⊆ history Y :=
  Generates.history_subset fun x hx s hs t ⟨y, hy, ht⟩ =>
    generates_history Y x (more x hx ⟨s, hs⟩) s hs t (mem_domain (more y hy ⟨t, ht⟩) ht)

theorem history_pair_comm (x y : Event F) : history [x, y] = history [y, x] :=
  Set.subset_antisymm (history_mono (by simp)) (history_mono (by simp))

theorem occurs_domain (hb : b ∈ history X) : Occurs (domain X) :=
  byContradiction fun empty => hb ∅ fun _ _ _ _ t ht => (empty ⟨t, ht⟩).elim

theorem About.isProduct (about : About X e) : IsProduct (history X) e := fun s hs t ht =>
  let ⟨x, hx, hs, within⟩ := about s hs
  within (generates_history X x hx s hs t (about.subset_domain ht))

theorem IsProduct.compl (h : IsProduct C e) : IsProduct Cᶜ e := fun s hs t ht => by
  factorwise using h t ht s hs

theorem Orthogonal.symm (h : X ⊥ Y) : Y ⊥ X := fun b hY hX => h b hX hY

/-- **Lemma 3.** Of orthogonal splits of one event, a point can take its block in each from a
different point. -/
theorem Orthogonal.mix_mem (h : X ⊥ Y) (same : domain X = domain Y) (hx : x ∈ X) (hy : y ∈ Y)
    (hs : s ∈ x) (ht : t ∈ y) : mix (history X) s t ∈ x ∩ y := by
  have in_x := generates_history X x hx s hs t (same ▸ mem_domain hy ht)
  refine ⟨in_x, mem_of_agree hy ht (same ▸ mem_domain hx in_x) fun b hb => ?_⟩
  simp [coordinates_mix, h.symm b hb]

/-! ## The link to the paper's definition -/

/-- The split lists the blocks of `P` within `e`. It may repeat them, and add empty ones. -/
structure Lists (X : Split F) (P : Partition F.Point) (e : Event F) : Prop where
  domain_eq : domain X = e
  block_eq : ∀ x ∈ X, ∀ s ∈ x, x = P.block s ∩ e

variable {P : Partition F.Point}

theorem Lists.generates_iff (lists : Lists X P e) : Generates C X ↔ F.Generates C P e := by
  obtain ⟨rfl, block_eq⟩ := lists
  constructor
  · intro generates
    have stays : ∀ s ∈ domain X, ∀ t ∈ domain X, mix C s t ∈ P.block s ∩ domain X :=
      fun s ⟨x, hx, hs⟩ t ht => block_eq x hx s hs ▸ generates x hx s hs t ht
    refine ⟨fun s hs t ht agree => ?_, fun s hs t ht r inside outside => ?_⟩
    · have : mix C s t = t := by rw [agree_iff] at agree; factorwise
      exact this ▸ (stays s hs t ht).1
    · exact mix_eq inside outside ▸ (stays s hs t ht).2
  · intro generates x hx s hs t ht
    have inside := generates.untied s (mem_domain hx hs) t ht _ agree_mix_left agree_mix_right
    rw [block_eq x hx s hs]
    exact ⟨P.equivalence.symm (generates.settles _ inside s (mem_domain hx hs) agree_mix_left),
      inside⟩

theorem Lists.history_eq (lists : Lists X P e) : history X = F.history P e := by
  simp only [history, FactoredSet.history, lists.generates_iff]

theorem Lists.restrict (lists : Lists X P e) (y : Event F) : Lists (X ↾ y) P (e ∩ y) where
  domain_eq := by rw [domain_restrict, lists.domain_eq]
  block_eq := List.forall_mem_map.2 fun x hx s hs => by
    rw [lists.block_eq x hx s hs.1]
    exact Set.ext fun _ => and_assoc

/-- The blocks of a partition within an event. -/
noncomputable def blocks (P : Partition F.Point) (e : Event F) : Split F :=
  F.finite_points.elements.map fun s => P.block s ∩ e

theorem block_mem_blocks (s : F.Point) : P.block s ∩ e ∈ blocks P e :=
  List.mem_map.2 ⟨s, by simp, rfl⟩

theorem lists_blocks (P : Partition F.Point) (e : Event F) : Lists (blocks P e) P e where
  domain_eq := by
    refine Set.subset_antisymm (fun s ⟨x, hx, hs⟩ => ?_) fun s hs => ?_
    · obtain ⟨_, _, rfl⟩ := List.mem_map.1 hx
      exact hs.2
    · exact mem_domain (block_mem_blocks s) ⟨P.equivalence.refl s, hs⟩
  block_eq := List.forall_mem_map.2 fun _ _ _ hs => Set.ext fun _ => and_congr_left'
    ⟨P.equivalence.trans (P.equivalence.symm hs.1), P.equivalence.trans hs.1⟩

/-- The history is well defined: it generates, and by its definition no smaller set does. -/
theorem FactoredSet.generates_history (P : Partition F.Point) (e : Event F) :
    F.Generates (F.history P e) P e := by
  rw [← (lists_blocks P e).history_eq, ← (lists_blocks P e).generates_iff]
  exact Factored.generates_history _

end Factored
