import Factored.Checker.Masks

/-!
# Facts, and what can be looked up in them

A step of a certificate is read as a list of *facts* that cannot all be true: the negation of its
clause. A look-up succeeds on any fact that *implies* what is asked, so splits need no normal form.
-/

namespace Factored.Checker

/-- Splits, each with whether a factor is to be in its history. Events have the type `ε`. -/
abbrev Pattern (ε : Type) := List (Bool × List ε)

/-- The atoms of certificates. -/
inductive Atom (ε : Type)
  /-- The event occurs. -/
  | occurs (e : ε)
  /-- The factor at hand is in the history of the split. -/
  | varies (X : List ε)
  /-- Some factor meets the pattern. -/
  | some (P : Pattern ε)
  deriving DecidableEq

/-- An atom with its truth value. -/
abbrev Fact (ε : Type) := Bool × Atom ε

section Meaning

variable {F : FactoredSet} {ε : Type} (meaning : ε → Event F)

/-- The factor is in just those histories that the pattern asks for. -/
def Meets (b : F.Factor) (P : Pattern ε) : Prop :=
  ∀ part ∈ P, (b ∈ history (part.2.map meaning) ↔ part.1 = true)

/-- Atoms are read at an optional factor. `none` is in no history, and is there even in a model with
no factors. -/
def Atom.Holds (factor : Option F.Factor) : Atom ε → Prop
  | occurs e => Occurs (meaning e)
  | varies X => ∃ b, factor = .some b ∧ b ∈ history (X.map meaning)
  | some P => ∃ b, Meets meaning b P

/-- The atom has the stated truth value. -/
def Fact.Holds (factor : Option F.Factor) (fact : Fact ε) : Prop :=
  fact.2.Holds meaning factor ↔ fact.1 = true

/-- All the facts are true. -/
def AllHold (factor : Option F.Factor) (Γ : List (Fact ε)) : Prop :=
  ∀ fact ∈ Γ, fact.Holds meaning factor

end Meaning

/-! ## Look-ups -/

/-- The pattern of a factor that is in both histories. -/
def inBoth (X Y : List Nat) : Pattern Nat := [(true, X), (true, Y)]

/-- The pattern of a factor that is in the first history, and not in the second. -/
def inFirstOnly (X Y : List Nat) : Pattern Nat := [(true, X), (false, Y)]

/-- Whether a factor that meets `P` is, or is not, in the history of `X`. -/
def gives (P : Pattern Nat) : Bool × List Nat → Bool
  | (true, X) => P.any fun part => part.1 && isAmong part.2 X
  | (false, X) => P.any (fun part => !part.1 && isAmong X part.2) || isConstant X

/-- Facts about the events of one labelling. -/
abbrev Facts := List (Fact Nat)

namespace Facts

variable (Γ : Facts)

/-- The union of the events that do not occur. -/
def absent : Nat := whole (Γ.filterMap fun | (false, .occurs e) => some e | _ => none)

/-- What is known of the factor at hand. -/
def locals : Pattern Nat := Γ.filterMap fun | (sign, .varies X) => some (sign, X) | _ => none

/-- The splits whose histories lack the factor at hand. -/
def steadySplits : List (List Nat) := (Γ.locals.filter (!·.1)).map (·.2)

/-- The event does not occur. -/
def empty (e : Nat) : Bool := minus e Γ.absent == 0

/-- The event occurs. -/
def occurs (e : Nat) : Bool := Γ.any fun | (true, .occurs x) => Γ.empty (minus x e) | _ => false

/-- The factor at hand is in the history. -/
def varies (X : List Nat) : Bool := gives Γ.locals (true, X)

/-- The factor at hand is not in the history. -/
def steady (X : List Nat) : Bool := gives Γ.locals (false, X)

/-- Some factor meets the pattern. -/
def met (P : Pattern Nat) : Bool := Γ.any fun | (true, .some R) => P.all (gives R) | _ => false

/-- No factor meets the pattern. -/
def unmet (P : Pattern Nat) : Bool :=
  Γ.any (fun | (false, .some R) => R.all (gives P) | _ => false) ||
    P.any fun part => gives P (!part.1, part.2)

/-- The histories meet. -/
def tied (X Y : List Nat) : Bool := Γ.met (inBoth X Y)

/-- The histories are disjoint. -/
def orthogonal (X Y : List Nat) : Bool := Γ.unmet (inBoth X Y)

/-- Look up any fact. -/
def implies : Fact Nat → Bool
  | (true, .occurs e) => Γ.occurs e
  | (false, .occurs e) => Γ.empty e
  | (true, .varies X) => Γ.varies X
  | (false, .varies X) => Γ.steady X
  | (true, .some P) => Γ.met P
  | (false, .some P) => Γ.unmet P

/-- The facts imply the opposite of one of them. -/
def clash : Bool := Γ.any fun fact => Γ.implies (!fact.1, fact.2)

end Facts

/-! ## The look-ups are sound -/

variable {F : FactoredSet} {label : F.Point → Nat} {b : F.Factor} {factor : Option F.Factor}
  {Γ : Facts} {P R : Pattern Nat} {X Y : List Nat} {e : Nat}

@[simp] theorem meets_pair {first second : Bool} :
    Meets (event label) b [(first, X), (second, Y)] ↔
      (b ∈ history (split label X) ↔ first = true) ∧
        (b ∈ history (split label Y) ↔ second = true) := by
  simp only [Meets, List.forall_mem_cons, List.not_mem_nil, false_imp_iff, implies_true, and_true]

theorem orthogonal_iff_unmet :
    split label X ⊥ split label Y ↔ ¬ ∃ b, Meets (event label) b (inBoth X Y) := by
  simp [Orthogonal, inBoth]

theorem subset_iff_unmet : history (split label X) ⊆ history (split label Y) ↔
    ¬ ∃ b, Meets (event label) b (inFirstOnly X Y) := by
  simp [Set.subset_def, inFirstOnly]

theorem Meets.gives (meets : Meets (event label) b P) {part : Bool × List Nat} (h : gives P part) :
    b ∈ history (split label part.2) ↔ part.1 = true := by
  obtain ⟨_ | _, X⟩ := part <;> simp [Checker.gives] at h ⊢
  · obtain ⟨Y, hY, among⟩ | constant := h
    · exact fun varies => by simpa using (meets _ hY).1 (isAmong_sound among varies)
    · exact isConstant_sound constant
  · obtain ⟨Y, hY, among⟩ := h
    exact isAmong_sound among ((meets _ hY).2 rfl)

theorem Meets.all_gives (meets : Meets (event label) b P) (h : R.all (Checker.gives P)) :
    Meets (event label) b R :=
  fun part listed => meets.gives (List.all_eq_true.1 h part listed)

section Local
variable (here : Meets (event label) b Γ.locals)
include here

theorem Meets.varies (h : Γ.varies X) : b ∈ history (split label X) := (here.gives h).2 rfl

theorem Meets.steady (h : Γ.steady X) : b ∉ history (split label X) := by simpa using here.gives h

theorem Meets.steadySplits : ∀ X ∈ Γ.steadySplits.map (split label), b ∉ history X :=
  List.forall_mem_map.2 fun X hX => by
    simpa using here (false, X) (by simpa [Facts.steadySplits] using hX)

end Local

namespace AllHold

variable (facts : AllHold (event label) factor Γ)
include facts

theorem absent (s : F.Point) : s ∉ event label Γ.absent := by
  rw [Facts.absent, event_whole, mem_domain_split]
  intro ⟨x, hx, hs⟩
  obtain ⟨fact, listed, found⟩ := List.mem_filterMap.1 hx
  split at found <;> cases found
  exact Bool.false_ne_true ((facts _ listed).1 ⟨s, hs⟩)

theorem minus_absent (e : Nat) : event label (minus e Γ.absent) = event label e := by
  ext s
  simp [facts.absent]

theorem empty (h : Γ.empty e) : ¬ Occurs (event label e) := by
  rw [← facts.minus_absent, beq_iff_eq.1 h]
  simp [Occurs]

theorem occurs (h : Γ.occurs e) : Occurs (event label e) := by
  obtain ⟨fact, listed, h⟩ := List.any_eq_true.1 h
  split at h
  · obtain ⟨s, hs⟩ := (facts _ listed).2 rfl
    exact ⟨s, Classical.byContradiction fun outside =>
      facts.empty h ⟨s, event_minus ▸ ⟨hs, outside⟩⟩⟩
  · cases h

private theorem local_part {part : Bool × List Nat} (h : part ∈ Γ.locals) :
    (∃ b, factor = some b ∧ b ∈ history (split label part.2)) ↔ part.1 = true := by
  obtain ⟨fact, listed, found⟩ := List.mem_filterMap.1 h
  split at found <;> cases found
  exact facts _ listed

theorem meets_locals (real : factor = some b) : Meets (event label) b Γ.locals :=
  fun _ listed => by simpa [real] using facts.local_part listed

/-- If something varies, the factor at hand is a real one. -/
theorem exists_factor (h : Γ.varies X) : ∃ b, factor = some b ∧ Meets (event label) b Γ.locals := by
  obtain ⟨Y, listed, _⟩ : ∃ Y, (true, Y) ∈ Γ.locals ∧ _ := by simpa [Facts.varies, gives] using h
  obtain ⟨b, real, _⟩ := (facts.local_part listed).2 rfl
  exact ⟨b, real, facts.meets_locals real⟩

theorem met (h : Γ.met P) : ∃ b, Meets (event label) b P := by
  obtain ⟨fact, listed, h⟩ := List.any_eq_true.1 h
  split at h
  · obtain ⟨b, meets⟩ := (facts _ listed).2 rfl
    exact ⟨b, meets.all_gives h⟩
  · cases h

theorem unmet (h : Γ.unmet P) : ¬ ∃ b, Meets (event label) b P := by
  intro ⟨b, meets⟩
  obtain h | h := Bool.or_eq_true_iff.1 h <;> obtain ⟨item, listed, h⟩ := List.any_eq_true.1 h
  · split at h
    · exact Bool.false_ne_true ((facts _ listed).1 ⟨b, meets.all_gives h⟩)
    · cases h
  · have opposite := meets.gives h
    simp [meets item listed] at opposite

theorem tied (h : Γ.tied X Y) : ¬ split label X ⊥ split label Y :=
  fun orthogonal => orthogonal_iff_unmet.1 orthogonal (facts.met h)

theorem orthogonal (h : Γ.orthogonal X Y) : split label X ⊥ split label Y :=
  orthogonal_iff_unmet.2 (facts.unmet h)

theorem implies {fact : Fact Nat} (h : Γ.implies fact) : fact.Holds (event label) factor :=
  match fact with
  | (true, .occurs _) => iff_of_true (facts.occurs h) rfl
  | (false, .occurs _) => iff_of_false (facts.empty h) nofun
  | (true, .varies _) =>
    let ⟨b, real, here⟩ := facts.exists_factor h
    iff_of_true ⟨b, real, here.varies h⟩ rfl
  | (false, .varies _) =>
    iff_of_false (fun ⟨_, real, varies⟩ => (facts.meets_locals real).steady h varies) nofun
  | (true, .some _) => iff_of_true (facts.met h) rfl
  | (false, .some _) => iff_of_false (facts.unmet h) nofun

theorem all_implied {Δ : Facts} (h : Δ.all Γ.implies) : AllHold (event label) factor Δ :=
  fun fact listed => facts.implies (List.all_eq_true.1 h fact listed)

theorem not_clash (h : Γ.clash) : False := by
  obtain ⟨fact, listed, opposite⟩ := List.any_eq_true.1 h
  have holds := facts fact listed
  have fails := facts.implies opposite
  simp_all [Fact.Holds]

end AllHold
end Factored.Checker
