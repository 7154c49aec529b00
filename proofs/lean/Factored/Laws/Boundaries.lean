import Factored.Theory.Parallel

/-!
# The laws `complement`, `edge` and `corner`

They use that the points are a full product, so that one factor can be changed at a time.
-/

namespace Factored

open Classical

variable {F : FactoredSet} {X Y₀ Y₁ : Split F} {Ys : List (Split F)} {M : Set F.Factor}
  {b : F.Factor} {x y : Event F} {s t : F.Point}

/-- Whether a point is in the domain hangs on the history of the frame alone. -/
theorem mem_domain_of_agree (hs : s ∈ domain X)
    (agree : ∀ b ∈ history (frame X), coordinates s b = coordinates t b) : t ∈ domain X :=
  mem_of_agree (X := frame X) (by simp [frame]) hs (by simp [frame, em]) agree

/-- No change on the history takes a point out of the domain. -/
def Roomy (X : Split F) : Prop := ∀ s, ∀ t ∈ domain X, mix (history X) s t ∈ domain X

/-- If the first of two blocks is a product across `M`, and `M` meets their history, then some joint
value of the factors in both puts every point of the domain into the second block. -/
theorem exists_escape (disjoint : ∀ s ∈ x, s ∉ y) (roomy : Roomy [x, y]) (product : IsProduct M x)
    (meets : ∃ b ∈ history [x, y], b ∈ M) :
    ∃ p, ∀ t ∈ x ∪ y, mix (history [x, y] ∩ M) p t ∈ y := by
  have stays (N : Set F.Factor) (p t) (ht : t ∈ x ∪ y) : mix (history [x, y] ∩ N) p t ∈ x ∪ y := by
    have := roomy (mix N p t) t (domain_pair ▸ ht)
    rw [domain_pair] at this
    factorwise using this
  refine byContradiction fun trapped => ?_
  -- Otherwise no change on those factors takes a point out of `x`,
  have closed (p s) (hs : s ∈ x) : mix (history [x, y] ∩ M) p s ∈ x := by
    obtain ⟨t, ht, not_y⟩ : ∃ t ∈ x ∪ y, mix (history [x, y] ∩ M) p t ∉ y :=
      byContradiction fun none => trapped ⟨p, by simpa using none⟩
    have mixed := product _ ((stays M p t ht).resolve_right not_y) s hs
    clear stays trapped
    factorwise using generates_history [x, y] x (by simp) _ mixed s (by simp [hs])
  -- and the rest of the history generates the split.
  have generates : Generates (history [x, y] ∩ Mᶜ) [x, y] := by
    intro z hz s hs t ht
    have mixed := generates_history [x, y] z hz s hs t ht
    have inside := stays Mᶜ s t (domain_pair ▸ ht)
    obtain rfl | rfl : z = x ∨ z = y := by simpa using hz
    · replace closed := closed t _ mixed
      clear stays trapped
      factorwise using closed
    · refine inside.resolve_left fun in_x => disjoint _ ?_ mixed
      replace closed := closed s _ in_x
      clear stays trapped
      factorwise using closed
  obtain ⟨b, varies, hb⟩ := meets
  exact (generates.history_subset varies).2 hb

/-- The set has some of the history of `X`, and not all of it. -/
def Divides (M : Set F.Factor) (X : Split F) : Prop :=
  (∃ b ∈ history X, b ∈ M) ∧ ∃ b ∈ history X, b ∉ M

/-- **complement.** Of a split with two blocks that is orthogonal to its frame, the history is not
divided both by a split about one block and by a split about the other. -/
theorem Laws.complement (disjoint : ∀ s ∈ x, s ∉ y) (unframed : [x, y] ⊥ frame [x, y])
    (about₀ : About Y₀ x) (about₁ : About Y₁ y) :
    ¬ (Divides (history Y₀) [x, y] ∧ Divides (history Y₁) [x, y]) := by
  intro ⟨divides₀, divides₁⟩
  have roomy : Roomy [x, y] := fun s t ht =>
    mem_domain_of_agree ht fun b hb => by simp [coordinates_mix, unframed.symm b hb]
  have into_x {M} (product : IsProduct M y) :
      (∃ b ∈ history [x, y], b ∈ M) → ∃ p, ∀ t ∈ x ∪ y, mix (history [x, y] ∩ M) p t ∈ x := by
    simp only [Roomy, domain_pair, history_pair_comm x y, Set.union_comm x y] at roomy ⊢
    exact exists_escape (fun s hy hx => disjoint s hx hy) (by simpa [Roomy] using roomy) product
  obtain ⟨p, hp⟩ := exists_escape disjoint roomy about₀.isProduct divides₀.1
  obtain ⟨p', hp'⟩ := exists_escape disjoint roomy about₀.isProduct.compl divides₀.2
  obtain ⟨q, hq⟩ := into_x about₁.isProduct divides₁.1
  obtain ⟨q', hq'⟩ := into_x about₁.isProduct.compl divides₁.2
  obtain ⟨u, hu⟩ := divides₀.1.elim fun _ hb => occurs_domain hb.1
  -- A point that takes one of the four escapes on each quarter of the history is in both blocks.
  let quarters := mix (history Y₀) (mix (history Y₁) q p) (mix (history Y₁) p' q')
  have inside : mix (history [x, y]) quarters u ∈ x ∪ y := domain_pair ▸ roomy quarters u hu
  have in_x := about₀.isProduct _ (hq _ inside) _ (hq' _ inside)
  have in_y := about₁.isProduct _ (hp' _ inside) _ (hp _ inside)
  clear hp hp' hq hq' into_x
  apply disjoint (mix (history [x, y]) quarters u) <;> simp only [quarters] at in_x in_y ⊢
  · factorwise using in_x
  · factorwise using in_y

/-- The points are in different blocks of `X`. -/
def Separates (X : Split F) (s t : F.Point) : Prop := ∃ x ∈ X, s ∈ x ∧ t ∈ domain X \ x

/-- The points differ at one factor only. -/
def Neighbours (b : F.Factor) (s t : F.Point) : Prop :=
  ∀ c, c ≠ b → coordinates s c = coordinates t c

theorem Separates.varies (separates : Separates X s t) (near : Neighbours b s t) :
    b ∈ history X := by
  obtain ⟨x, hx, hs, ht, not_x⟩ := separates
  exact byContradiction fun steady =>
    not_x (mem_of_agree hx hs ht fun c hc => near c fun same => steady (same ▸ hc))

theorem exists_neighbours (varies : b ∈ history X) (unframed : b ∉ history (frame X)) :
    ∃ s t, Neighbours b s t ∧ Separates X s t := by
  refine byContradiction fun none => varies {b}ᶜ (fun x hx s hs t _ => ?_) rfl
  have near : Neighbours b s (mix {b}ᶜ s t) := fun c hc => by simp [coordinates_mix, hc]
  have inside := mem_domain_of_agree (mem_domain hx hs) fun c hc =>
    near c fun same => unframed (same ▸ hc)
  exact byContradiction fun left => none ⟨_, _, near, x, hx, hs, inside, left⟩

/-- Within an event, any two points that `X` separates are separated by one of the `Ys`. -/
def Blocked (Ys : List (Split F)) (X : Split F) (e : Event F) : Prop :=
  ∀ s ∈ e, ∀ t ∈ e, Separates X s t → ∃ Y ∈ Ys, Separates Y s t

/-- **edge.** A factor in the history of a blocked split is in that of its frame, or of a split that
blocks it. -/
theorem Laws.edge (blocked : Blocked Ys X .univ) (varies : b ∈ history X)
    (unframed : b ∉ history (frame X)) : ∃ Y ∈ Ys, b ∈ history Y :=
  let ⟨s, t, near, separates⟩ := exists_neighbours varies unframed
  let ⟨Y, hY, separates⟩ := blocked s trivial t trivial separates
  ⟨Y, hY, separates.varies near⟩

/-- **corner.** Let `x` be a product across a set `M` that meets the history of the question whether
`x` happens, and avoids that of a split `X` of all points. Then it is enough to block `X` outside
`x`. The history of a split about `x` is such a product set, and so is its complement. -/
theorem Laws.corner (total : domain X = .univ) (product : IsProduct M x)
    (meets : ∃ c ∈ history [x, xᶜ], c ∈ M) (avoids : ∀ c ∈ history X, c ∉ M)
    (blocked : Blocked Ys X xᶜ) (varies : b ∈ history X) : ∃ Y ∈ Ys, b ∈ history Y := by
  have everywhere (s) : s ∈ domain X := total ▸ trivial
  have unframed : b ∉ history (frame X) := fun framed =>
    steady_singleton (x := .univ) (history_mono (by simp [frame, total, Occurs]) framed)
  obtain ⟨s, t, near, z, hz, hs, _, not_z⟩ := exists_neighbours varies unframed
  obtain ⟨p, escapes⟩ :=
    exists_escape (y := xᶜ) (by simp) (by simp [Roomy, em]) product meets
  -- Let both neighbours escape from `x`. They stay neighbours, and keep their blocks.
  have keeps (u) : mix (history [x, xᶜ] ∩ M) p u ∈ z ↔ u ∈ z := by
    constructor <;> refine fun hu => mem_of_agree hz hu (everywhere _) fun c hc => ?_
      <;> simp [coordinates_mix, avoids c hc]
  obtain ⟨Y, hY, separates⟩ := blocked _ (escapes s (em _)) _ (escapes t (em _))
    ⟨z, hz, (keeps s).2 hs, everywhere _, mt (keeps t).1 not_z⟩
  exact ⟨Y, hY, separates.varies fun c hc => by simp [coordinates_mix, near c hc]⟩

end Factored
