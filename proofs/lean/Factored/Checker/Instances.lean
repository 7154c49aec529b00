import Factored.Checker.Facts
import Factored.Laws.Boundaries
import Factored.Laws.Diagonals

/-!
# Instances of the laws

For each law, a test on masks and facts that shows that the facts cannot all be true, and the proof
that it does. The law `witness` needs no masks, and is in `Steps.lean`.
-/

namespace Factored.Checker

/-- Extend the family at one position by that at another. The first has the event `shared`. -/
structure Join where
  (first second shared : Nat)

/-- A law, with all that it is taken at. -/
inductive Instance
  /-- A tautology. -/
  | identity
  | cover (e : Nat)
  | spread (X : List Nat) (x : Nat)
  | closure (Y : List Nat) (joins : List Join)
  | separation (X : List Nat) (x : Nat)
  | restriction (X : List Nat) (e x : Nat)
  | support (X Y : List Nat) (x y : Nat)
  | invariance (X Y : List Nat) (y : Nat)
  | mixture (r₀ r₁ c₀ c₁ : Nat)
  | layers (r₀ r₁ c₀ c₁ l₀ l₁ : Nat)
  | entanglement (r₀ r₁ c₀ c₁ : Nat)
  | diagonal (r₀ r₁ c₀ c₁ : Nat)
  | knot (r₀ r₁ c₀ c₁ : Nat) (Y : List Nat)
  | complement (x y : Nat) (Y₀ Y₁ : List Nat)
  | edge (X : List Nat)
  /-- The product set is the history of `W` if `inside`, and otherwise its complement. -/
  | corner (X : List Nat) (x : Nat) (W : List Nat) (inside : Bool)

/-- The cells into which two families cut their union. -/
def overlay (X Y : List Nat) : List Nat :=
  (X.flatMap (cut Y) ++ X.map (minus · (whole Y)) ++ Y.map (minus · (whole X))).filter (· != 0)

/-- A split without the outcomes that do not occur. -/
def Facts.present (Γ : Facts) (X : List Nat) : List Nat := X.map (minus · Γ.absent)

/-- Whether the law `closure` may extend `X` by `Y`. -/
def Facts.mayJoin (Γ : Facts) (X Y : List Nat) (shared : Nat) : Bool :=
  isAbout X shared && (shared == whole Y || isAbout Y shared && Γ.occurs shared)

/-- The families after some joins. Each new family goes in front. -/
def Facts.grow (Γ : Facts) (families : List (List Nat)) : List Join → List (List Nat)
  | [] => families
  | join :: rest =>
    match families[join.first]?, families[join.second]? with
    | some X, some Y =>
      if Γ.mayJoin X Y join.shared then Γ.grow (overlay X Y :: families) rest else []
    | _, _ => []

/-- Whether each outcome in `alike` is separated from each in `rivals` by one of the splits.
Outcomes that are alike so far go through the splits together. -/
def separated (alike rivals : Nat) : List (List Nat) → Bool
  | [] => alike == 0 || rivals == 0
  | Y :: Ys => alike == 0 || rivals == 0 ||
    separated (minus alike (whole Y)) rivals Ys &&
      Y.all fun y => separated (alike &&& y) (minus rivals (minus (whole Y) y)) Ys

/-- Whether the steady splits block `X` within `e`. -/
def Facts.blocks (Γ : Facts) (X : List Nat) (e : Nat) : Bool :=
  X.all fun x =>
    separated (minus (x &&& e) Γ.absent) (minus (minus (whole X &&& e) x) Γ.absent) Γ.steadySplits

/-- Whether the history of `Y` has some of that of `X`, and not all. -/
def Facts.divides (Γ : Facts) (Y X : List Nat) : Bool := Γ.tied X Y && Γ.met (inFirstOnly X Y)

/-- Whether the facts make just one of the four statements of `layers` false. -/
def Facts.breaksLayers (Γ : Facts) (R C : List Nat) (l₀ l₁ : Nat) : Bool :=
  let overall := Γ.orthogonal R C
  let first := Γ.orthogonal (cut R l₀) (cut C l₀)
  let second := Γ.orthogonal (cut R l₁) (cut C l₁)
  let side := Γ.orthogonal R [l₀, l₁] || Γ.orthogonal C [l₀, l₁]
  Γ.tied R C && first && second && side ||
  Γ.tied (cut R l₀) (cut C l₀) && overall && second && side ||
  Γ.tied (cut R l₁) (cut C l₁) && overall && first && side ||
  Γ.tied R [l₀, l₁] && Γ.tied C [l₀, l₁] && overall && first && second

/-- Whether the instance shows that the facts cannot all be true. -/
def Instance.refutes (everything : Nat) (Γ : Facts) : Instance → Bool
  | identity => Γ.clash
  | cover e => Γ.occurs e && Γ.empty e
  | spread X x =>
    X.all (fun y => y == x || y &&& x == 0) && Γ.met [(true, X)] && Γ.empty (minus (whole X) x)
  | closure Y joins =>
    Γ.varies Y && (isConstant (Γ.present Y) ||
      (Γ.grow (Γ.steadySplits.map Γ.present) joins).any fun X => (Γ.present Y).all (isAbout X))
  | separation X x =>
    X.contains x && Γ.occurs x && Γ.occurs (minus (whole X) x) && Γ.unmet [(true, X)]
  | restriction X e x =>
    minus e (whole X) == 0 && X.contains x && Γ.occurs (x &&& e) && Γ.occurs (minus e x) &&
      Γ.orthogonal X (cut X e)
  | support X Y x y =>
    Γ.orthogonal X Y && whole X == whole Y && X.contains x && Y.contains y &&
      Γ.occurs x && Γ.occurs y && Γ.empty (x &&& y)
  | invariance X Y y =>
    Γ.orthogonal X Y && whole X == whole Y && Y.contains y &&
      (Γ.varies (cut X y) && Γ.steady X || Γ.occurs y && Γ.varies X && Γ.steady (cut X y))
  | mixture r₀ r₁ c₀ c₁ =>
    isSquare r₀ r₁ c₀ c₁ && Γ.varies [r₀, r₁] && Γ.steady [c₀, c₁] &&
      Γ.steady (cut [c₀, c₁] r₀) && Γ.steady (cut [c₀, c₁] r₁) && Γ.tied [r₀, r₁] [c₀, c₁]
  | layers r₀ r₁ c₀ c₁ l₀ l₁ =>
    isSquare r₀ r₁ c₀ c₁ && isSquare r₀ r₁ l₀ l₁ && Γ.breaksLayers [r₀, r₁] [c₀, c₁] l₀ l₁
  | entanglement r₀ r₁ c₀ c₁ =>
    isSquare r₀ r₁ c₀ c₁ && Γ.tied [r₀, r₁] [c₀, c₁] && [r₀, r₁].all fun r => [c₀, c₁].all fun c =>
      Γ.occurs (r &&& c) && Γ.orthogonal (cut [c₀, c₁] r) (cut [r₀, r₁] c)
  | diagonal r₀ r₁ c₀ c₁ =>
    isSquare r₀ r₁ c₀ c₁ && Γ.orthogonal [r₀, r₁] [c₀, c₁] &&
      Γ.occurs (r₀ &&& c₀) && Γ.occurs (r₁ &&& c₁) &&
      Γ.varies [r₀ &&& c₀ ||| r₁ &&& c₁, r₀ &&& c₁ ||| r₁ &&& c₀] && Γ.steady [r₀ &&& c₀, r₁ &&& c₁]
  | knot r₀ r₁ c₀ c₁ Y =>
    isSquare r₀ r₁ c₀ c₁ && Γ.orthogonal [r₀, r₁] [c₀, c₁] && isAbout Y (r₀ &&& c₀ ||| r₁ &&& c₁) &&
      Γ.tied [r₀ &&& c₀, r₁ &&& c₁] Y && Γ.varies [r₀ &&& c₀, r₁ &&& c₁] && Γ.steady Y
  | complement x y Y₀ Y₁ =>
    x &&& y == 0 && Γ.orthogonal [x, y] [whole [x, y], minus everything (whole [x, y])] &&
      isAbout Y₀ x && isAbout Y₁ y && Γ.divides Y₀ [x, y] && Γ.divides Y₁ [x, y]
  | edge X => Γ.varies X && Γ.steady [whole X, minus everything (whole X)] && Γ.blocks X everything
  | corner X x W inside =>
    whole X == everything && isAbout W x && Γ.met [(true, [x, minus everything x]), (inside, W)] &&
      Γ.unmet [(true, X), (inside, W)] && Γ.blocks X (minus everything x) && Γ.varies X

/-! ## Soundness -/

variable {F : FactoredSet} {label : F.Point → Nat} {factor : Option F.Factor} {Γ : Facts}
  {X Y : List Nat} {e everything : Nat}

/-- Read a statement about masks as one about events. -/
local macro "read " fact:term : term =>
  `(by have known := $fact
       simp only [split_cut, split_pair, event_and, event_or, event_minus, event_whole] at known
       exact known)

theorem built_overlay :
    ∀ z ∈ split label (overlay X Y), Built (split label X ++ split label Y) z := by
  have left {e} (h : About (split label X) e) : Built (split label X ++ split label Y) e :=
    .about (h.mono (List.subset_append_left ..))
  have right {e} (h : About (split label Y) e) : Built (split label X ++ split label Y) e :=
    .about (h.mono (List.subset_append_right ..))
  refine List.forall_mem_map.2 fun z hz => ?_
  simp only [overlay, cut, List.mem_filter, List.mem_append, List.mem_flatMap, List.mem_map] at hz
  obtain (⟨x, hx, y, hy, rfl⟩ | ⟨x, hx, rfl⟩) | ⟨y, hy, rfl⟩ := hz.1
    <;> simp only [event_and, event_minus, event_whole]
  · exact .inter (right (about_block (mem_split hy))) (left (about_block (mem_split hx)))
  · exact .diff (left (about_block (mem_split hx))) (right about_domain)
  · exact .diff (right (about_block (mem_split hy))) (left about_domain)

theorem separated_sound {alike rivals : Nat} {Ys : List (List Nat)} {s t : F.Point}
    (h : separated alike rivals Ys) (hs : s ∈ event label alike) (ht : t ∈ event label rivals) :
    ∃ Y ∈ Ys, Separates (split label Y) s t := by
  induction Ys generalizing alike rivals with
  | nil => simp [separated, ne_zero_of_mem hs, ne_zero_of_mem ht] at h
  | cons Y Ys ih =>
    simp [separated, ne_zero_of_mem hs, ne_zero_of_mem ht] at h
    simp only [List.mem_cons, exists_eq_or_imp]
    by_cases inside : s ∈ domain (split label Y)
    · obtain ⟨y, hy, in_y⟩ := mem_domain_split.1 inside
      by_cases apart : t ∈ domain (split label Y) \ event label y
      · exact .inl ⟨_, mem_split hy, in_y, apart⟩
      · exact .inr (ih (h.2 y hy) (by simp [hs, in_y]) (by simpa [ht] using apart))
    · exact .inr (ih h.1 (by simp [hs, inside]) ht)

namespace AllHold

variable (facts : AllHold (event label) factor Γ)
include facts

theorem present (X : List Nat) : split label (Γ.present X) = split label X := by
  simp only [Facts.present, split, List.map_map, Function.comp_def, facts.minus_absent]

theorem grow {seeds : List (Split F)} (joins : List Join) (families : List (List Nat))
    (grown : ∀ X ∈ families, Grown seeds (split label X)) :
    ∀ X ∈ Γ.grow families joins, Grown seeds (split label X) := by
  fun_induction Facts.grow Γ families joins with
  | case1 => exact grown
  | case2 families join rest X Y _ _ allowed ih =>
    have hX := grown X (List.mem_of_getElem? ‹_›)
    have hY := grown Y (List.mem_of_getElem? ‹_›)
    refine ih (List.forall_mem_cons.2 ⟨.recut ?_ built_overlay, grown⟩)
    simp only [Facts.mayJoin, Bool.and_eq_true, Bool.or_eq_true, beq_iff_eq] at allowed
    obtain ⟨aboutX, nested | ⟨aboutY, occurs⟩⟩ := allowed
    · exact .nested hX hY (event_whole ▸ nested ▸ isAbout_sound aboutX)
    · exact .shared hX hY (facts.occurs occurs) (isAbout_sound aboutX) (isAbout_sound aboutY)
  | case3 => simp
  | case4 => simp

theorem blocks (h : Γ.blocks X e) :
    Blocked (Γ.steadySplits.map (split label)) (split label X) (event label e) := by
  intro s in_s t in_t ⟨_, hx', hs, ht⟩
  obtain ⟨x, hx, rfl⟩ := List.mem_map.1 hx'
  obtain ⟨Y, hY, separates⟩ := separated_sound (label := label) (s := s) (t := t)
    (List.all_eq_true.1 h x hx) (by simp [facts.absent, hs, in_s])
    (by simp [facts.absent, ht.1, show t ∉ _ from ht.2, in_t])
  exact ⟨_, List.mem_map_of_mem hY, separates⟩

theorem divides (h : Γ.divides Y X) : Divides (history (split label Y)) (split label X) := by
  obtain ⟨some, not_all⟩ := Bool.and_eq_true_iff.1 h
  exact ⟨by simpa [inBoth] using facts.met some, by simpa [inFirstOnly] using facts.met not_all⟩

theorem breaksLayers {R C : List Nat} {l₀ l₁ : Nat} (h : Γ.breaksLayers R C l₀ l₁) :
    ¬ AnyThreeGiveTheFourth (split label R ⊥ split label C)
      (split label (cut R l₀) ⊥ split label (cut C l₀))
      (split label (cut R l₁) ⊥ split label (cut C l₁))
      (split label R ⊥ split label [l₀, l₁] ∨ split label C ⊥ split label [l₀, l₁]) := by
  intro ⟨give_overall, give_first, give_second, give_side⟩
  have yes {X Y} := facts.orthogonal (X := X) (Y := Y)
  simp only [Facts.breaksLayers, Bool.and_eq_true, Bool.or_eq_true, and_assoc, or_assoc] at h
  obtain ⟨no, p, q, side⟩ | ⟨no, p, q, side⟩ | ⟨no, p, q, side⟩ | ⟨rows, columns, p, q, r⟩ := h
  · exact facts.tied no (give_overall (yes p) (yes q) (side.imp yes yes))
  · exact facts.tied no (give_first (yes p) (yes q) (side.imp yes yes))
  · exact facts.tied no (give_second (yes p) (yes q) (side.imp yes yes))
  · exact (give_side (yes p) (yes q) (yes r)).elim (facts.tied rows) (facts.tied columns)

/-- **The laws are applied soundly.** No instance refutes facts that are true. -/
theorem not_refuted (total : event label everything = .univ) (law : Instance)
    (h : law.refutes everything Γ) : False := by
  have outside (e) : event label (minus everything e) = (event label e)ᶜ := by
    ext
    simp [total]
  have framed (X) : split label [whole X, minus everything (whole X)] = frame (split label X) := by
    rw [split_pair, outside, event_whole, frame]
  cases law <;> simp only [Instance.refutes, Bool.and_eq_true, Bool.or_eq_true, beq_iff_eq,
    List.contains_iff_mem, and_assoc] at h
  case identity => exact facts.not_clash h
  case cover => exact facts.empty h.2 (facts.occurs h.1)
  case spread X x =>
    obtain ⟨apart, varies, empty⟩ := h
    obtain ⟨b, varies⟩ := facts.met varies
    have disjoint : ∀ y ∈ split label X, ∀ s ∈ y, s ∈ event label x → y = event label x := by
      refine List.forall_mem_map.2 fun y hy s in_y in_x => ?_
      obtain rfl | zero : y = x ∨ y &&& x = 0 := by simpa using List.all_eq_true.1 apart y hy
      · rfl
      · exact absurd in_x (disjoint_of_and zero s in_y)
    exact absurd (Laws.spread disjoint ((varies (true, X) (by simp)).2 rfl))
      (read facts.empty empty)
  case closure Y joins =>
    obtain ⟨b, _, here⟩ := facts.exists_factor h.1
    have varies := facts.present Y ▸ here.varies h.1
    obtain constant | reached := h.2
    · exact isConstant_sound constant varies
    obtain ⟨X, hX, about⟩ := List.any_eq_true.1 reached
    have grown : Grown (Γ.steadySplits.map (split label)) (split label X) :=
      facts.grow joins _ (List.forall_mem_map.2 fun X hX =>
        facts.present X ▸ .seed (List.mem_map_of_mem hX)) X hX
    refine Laws.closure here.steadySplits
      (grown.recut (List.forall_mem_map.2 fun y hy => ?_)) varies
    exact .about (isAbout_sound (List.all_eq_true.1 about y hy))
  case separation X x =>
    obtain ⟨hx, inside, beside, unmet⟩ := h
    obtain ⟨b, varies⟩ :=
      Laws.separation (mem_split hx) (facts.occurs inside) (read facts.occurs beside)
    exact facts.unmet unmet ⟨b, by simp [Meets, varies]⟩
  case restriction X e x =>
    obtain ⟨zero, hx, inside, beside, orthogonal⟩ := h
    have within : event label e ⊆ domain (split label X) := fun s hs =>
      Classical.byContradiction fun no =>
        ne_zero_of_mem (label := label) (s := s) (by simp [hs, no]) zero
    exact Laws.restriction within (mem_split hx) (read facts.occurs inside)
      (read facts.occurs beside) (read facts.orthogonal orthogonal)
  case support =>
    obtain ⟨orthogonal, same, hx, hy, x_occurs, y_occurs, empty⟩ := h
    exact absurd (Laws.support (facts.orthogonal orthogonal) (domain_eq same) (mem_split hx)
      (mem_split hy) (facts.occurs x_occurs) (facts.occurs y_occurs)) (read facts.empty empty)
  case invariance =>
    obtain ⟨orthogonal, same, hy, broken⟩ := h
    have law := Laws.invariance (facts.orthogonal orthogonal) (domain_eq same) (mem_split hy)
    rw [← split_cut] at law
    obtain ⟨varies, steady⟩ | ⟨occurs, varies, steady⟩ := broken
      <;> obtain ⟨b, _, here⟩ := facts.exists_factor varies
    · exact here.steady steady (law.1 (here.varies varies))
    · exact here.steady steady (law.2 (facts.occurs occurs) (here.varies varies))
  case mixture =>
    obtain ⟨square, rows, columns, first, second, tied⟩ := h
    obtain ⟨b, _, here⟩ := facts.exists_factor rows
    exact facts.tied tied (Laws.mixture (isSquare_sound square) (here.varies rows)
      (here.steady columns) (read here.steady first) (read here.steady second))
  case layers =>
    obtain ⟨square, rows, broken⟩ := h
    exact absurd (Laws.layers (isSquare_sound (label := label) square) (isSquare_sound rows))
      (read facts.breaksLayers broken)
  case entanglement r₀ r₁ c₀ c₁ =>
    obtain ⟨square, tied, cells⟩ := h
    simp only [List.all_eq_true, Bool.and_eq_true] at cells
    refine facts.tied tied (Laws.entanglement (isSquare_sound square) ?_ ?_)
      <;> simp only [← split_pair, List.forall_mem_map] <;> intro r hr c hc
    · exact read facts.occurs (cells r hr c hc).1
    · exact read facts.orthogonal (cells r hr c hc).2
  case diagonal =>
    obtain ⟨square, orthogonal, top, bottom, varies, steady⟩ := h
    obtain ⟨b, _, here⟩ := facts.exists_factor varies
    have law := Laws.diagonal (isSquare_sound square) (facts.orthogonal orthogonal)
      (read facts.occurs top) (read facts.occurs bottom)
    exact absurd (@law b (read here.varies varies)) (read here.steady steady)
  case knot =>
    obtain ⟨square, orthogonal, about, tied, varies, steady⟩ := h
    obtain ⟨b, _, here⟩ := facts.exists_factor varies
    exact here.steady steady (Laws.knot (isSquare_sound square) (facts.orthogonal orthogonal)
      (read isAbout_sound (label := label) about) (read facts.tied tied) (read here.varies varies))
  case complement x y Y₀ Y₁ =>
    obtain ⟨zero, unframed, about₀, about₁, divides₀, divides₁⟩ := h
    have unframed := facts.orthogonal unframed
    rw [framed] at unframed
    exact Laws.complement (disjoint_of_and zero) unframed (isAbout_sound about₀)
      (isAbout_sound about₁) ⟨facts.divides divides₀, facts.divides divides₁⟩
  case edge X =>
    obtain ⟨varies, unframed, blocked⟩ := h
    obtain ⟨b, _, here⟩ := facts.exists_factor varies
    obtain ⟨Y, hY, varies⟩ :=
      Laws.edge (total ▸ facts.blocks blocked) (here.varies varies)
        (framed X ▸ here.steady unframed)
    exact here.steadySplits Y hY varies
  case corner X x W inside =>
    obtain ⟨full, about, meets, avoids, blocked, varies⟩ := h
    obtain ⟨b, _, here⟩ := facts.exists_factor varies
    have product : IsProduct {c | c ∈ history (split label W) ↔ inside = true} (event label x) := by
      have across := (isAbout_sound (label := label) about).isProduct
      cases inside
      · exact cast (congrArg (IsProduct · _) (by ext; simp)) across.compl
      · exact cast (congrArg (IsProduct · _) (by ext; simp)) across
    obtain ⟨Y, hY, varies⟩ := Laws.corner (by rw [← event_whole, full, total]) product
      (by simpa [outside, -event_minus] using facts.met meets) (by simpa using facts.unmet avoids)
      (outside x ▸ facts.blocks blocked) (here.varies varies)
    exact here.steadySplits Y hY varies

end AllHold
end Factored.Checker
