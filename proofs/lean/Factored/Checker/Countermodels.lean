import Factored.Checker.Grid
import Factored.Checker.Obligations

/-!
# Checking countermodels

Histories in a grid are computed from their definition: try every set of factors.
-/

namespace Factored.Checker

/-- A set of factors, with the blocks of agreeing on it and those of agreeing outside it. -/
structure Division where
  factors : Nat
  (inside outside : List Nat)

/-- The union of the blocks that meet an event. -/
def saturate (blocks : List Nat) (e : Nat) : Nat := whole (blocks.filter (· &&& e != 0))

/-- Whether the factors generate a split: no mixture leaves its block. -/
def Division.generates (division : Division) (everything : Nat) (X : List Nat) : Bool :=
  let beside := saturate division.outside (whole X &&& everything)
  X.all fun x =>
    minus (saturate division.inside (x &&& everything) &&& beside) x &&& everything == 0

/-- Whether an outcome is in the sample space. -/
def isOutcome (D : Database) (ω : Outcome) : Bool :=
  ω.length == D.declared.length &&
    (D.declared.flatMap (·.scope)).all (fun c => ω.getD c.place 0 < c.size) &&
    D.constraints.all fun condition => condition.1.at ω == some condition.2

namespace Grid

variable (G : Grid)

/-- The blocks of each factor. -/
def factorBlocks : List (List Nat) :=
  (List.range G.sizes.length).map fun factor =>
    (List.range (G.sizes.getD factor 0)).map fun value =>
      maskOf (digit G.sizes factor · == value) (List.range (volume G.sizes))

/-- The blocks of agreeing on the chosen factors. -/
def agreeing (blocks : List (List Nat)) (chosen : Nat → Bool) : List Nat :=
  meetAll G.reader.everything (((List.range G.sizes.length).filter chosen).map (blocks.getD · []))

/-- Every set of factors. -/
def divisions : List Division :=
  let blocks := G.factorBlocks
  (List.range (2 ^ G.sizes.length)).map fun C =>
    ⟨C, G.agreeing blocks C.testBit, G.agreeing blocks (!C.testBit ·)⟩

/-- Whether some factor meets a pattern. It is in a history if all generating sets have it. -/
def met (divisions : List Division) (P : Pattern Nat) : Bool :=
  let everything := G.reader.everything
  let generating := P.map fun part => (part.1, divisions.filter (·.generates everything part.2))
  (List.range G.sizes.length).any fun b =>
    generating.all fun part => part.2.all (·.factors.testBit b) == part.1

/-- Whether a claim is true. -/
def holds (divisions : List Division) (claim : Claim) : Bool :=
  (G.reader.objections claim).all fun objection =>
    !objection.all fun part => G.met divisions part.2 == part.1

/-- The grid must be a model of the database, in which some claims are false. -/
def obligations (D : Database) (claims : List Claim) : Obligations :=
  let divisions := G.divisions
  (fun _ => G.wellFormed && G.outcomes.all (isOutcome D)) ::
    (forEach D.rules (G.holds divisions) ++ forEach claims (!G.holds divisions ·))

/-! ## Soundness -/

variable {G} (wellFormed : G.wellFormed)

local notation "M" => Grid.model G wellFormed
local notation "label" => Grid.label G wellFormed

theorem mem_saturate (chosen : Nat → Bool) (e : Nat) (r : (M).Point) :
    r ∈ event label (saturate (G.agreeing G.factorBlocks chosen) (e &&& G.reader.everything)) ↔
      ∃ s ∈ event label e, (M).Agree (G.factors wellFormed chosen) r s := by
  have classifies : Classifies label (G.agreeing G.factorBlocks chosen)
      fun s => ((List.range G.sizes.length).filter chosen).map (digit G.sizes · (label s)) := by
    refine .meetAll (f := fun b s => digit G.sizes b (label s)) (G.reads wellFormed []).total _ ?_
    intro b listed
    have hb : b < G.sizes.length := List.mem_range.1 (List.mem_filter.1 listed).1
    rw [factorBlocks, List.getD_eq_getElem?_getD, List.getElem?_map, List.getElem?_range hb]
    exact .of_values (fun s => List.mem_range.2 (digit_lt hb s.isLt))
      fun value s => by simp [mem_event, testBit_maskOf, label_lt]
  generalize G.agreeing G.factorBlocks chosen = blocks at classifies
  have together {x} (hx : x ∈ blocks) (hr : r ∈ event label x) (s) :
      s ∈ event label x ↔ (M).Agree (G.factors wellFormed chosen) r s := by
    simp [classifies.same_iff x hx r hr, agree_iff]
  simp only [saturate, event_whole, mem_domain_split, List.mem_filter, bne_iff_ne, ← Nat.and_assoc,
    G.occurs_iff wellFormed, event_and]
  constructor
  · exact fun ⟨x, ⟨hx, s, in_x, in_e⟩, hr⟩ => ⟨s, in_e, (together hx hr s).1 in_x⟩
  · intro ⟨s, in_e, agree⟩
    obtain ⟨x, hx, hr⟩ := classifies.covers r
    exact ⟨x, ⟨hx, s, (together hx hr s).2 agree, in_e⟩, hr⟩

theorem generates_iff (C : Nat) (X : List Nat) :
    Division.generates
        ⟨C, G.agreeing G.factorBlocks C.testBit, G.agreeing G.factorBlocks (!C.testBit ·)⟩
        G.reader.everything X ↔
      Generates (G.factors wellFormed C.testBit) (split label X) := by
  have empty (e : Nat) : e &&& G.reader.everything = 0 ↔ ¬ Occurs (event label e) := by
    rw [← G.occurs_iff, Decidable.not_not]
  have complement : G.factors wellFormed (!C.testBit ·) = (G.factors wellFormed C.testBit)ᶜ := by
    ext
    simp [factors]
  simp only [Division.generates, List.all_eq_true, beq_iff_eq, empty, Generates,
    List.forall_mem_map, Occurs, event_minus, event_and, Set.mem_diff, Set.mem_inter, mem_saturate,
    event_whole, complement]
  refine forall_congr' fun x => imp_congr_right fun _ => ⟨fun none s hs t ht => ?_, fun stays => ?_⟩
  · exact Classical.byContradiction fun left =>
      none ⟨_, ⟨⟨s, hs, agree_mix_left⟩, t, ht, agree_mix_right⟩, left⟩
  · exact fun ⟨r, ⟨⟨s, hs, inside⟩, t, ht, outside⟩, left⟩ =>
      left (mix_eq inside outside ▸ stays s hs t ht)

open Classical in
theorem exists_mask {n : Nat} (C : Set (Fin n)) :
    ∃ mask < 2 ^ n, C = {b | mask.testBit b.val = true} :=
  ⟨maskOf (· ∈ C) (List.finRange n) % 2 ^ n, Nat.mod_lt _ (Nat.two_pow_pos n),
    by ext; simp [testBit_maskOf]⟩

theorem mem_history_iff (X : List Nat) (b : (M).Factor) :
    b ∈ history (split label X) ↔
      (G.divisions.filter (·.generates G.reader.everything X)).all
        (·.factors.testBit (G.number _ b)) := by
  simp only [List.all_eq_true, List.mem_filter, and_imp, divisions, List.forall_mem_map,
    generates_iff wellFormed, List.mem_range]
  refine ⟨fun varies C _ generates => varies _ generates, fun all C generates => ?_⟩
  obtain ⟨mask, small, rfl⟩ := exists_mask C
  exact all mask small generates

theorem met_iff (P : Pattern Nat) : (∃ b, Meets (event label) b P) ↔ G.met G.divisions P := by
  simp only [met, Meets, mem_history_iff, List.any_eq_true, List.mem_range, List.all_map]
  simp only [Bool.coe_iff_coe, ← G.exists_number wellFormed]
  simp only [List.all_eq_true, Function.comp, beq_iff_eq]

/-- **A grid decides claims rightly.** -/
theorem holds_iff (claim : Claim) : (M).Holds claim ↔ G.holds G.divisions claim := by
  rw [(G.reads wellFormed claim.variables).holds_iff fun _ => id]
  simp only [Objection.Holds, met_iff, Bool.coe_iff_coe, holds, List.all_eq_true, Bool.not_eq_true',
    ← Bool.not_eq_true, beq_iff_eq]

omit wellFormed in
theorem exists_model {D : Database} {claims : List Claim} (h : passes (G.obligations D claims)) :
    ∃ model : Model, model.Satisfies D ∧ ∀ claim ∈ claims, ¬ model.Holds claim := by
  simp only [obligations, passes_cons, passes_append, passes_forEach, Bool.and_eq_true,
    List.all_eq_true, and_assoc] at h
  obtain ⟨wellFormed, outcomes, rules, refuted⟩ := h
  refine ⟨G.model wellFormed, ⟨fun s => ?_, fun rule listed => ?_⟩, fun claim listed => ?_⟩
  · have passes := outcomes ((G.model wellFormed).outcome s) (by simp [outcome_eq, lt_length])
    simp only [isOutcome, Bool.and_eq_true, List.all_eq_true, beq_iff_eq, decide_eq_true_eq]
      at passes
    exact ⟨passes.1.1, passes.1.2, passes.2⟩
  · exact (holds_iff wellFormed rule).2 (rules rule listed)
  · simpa [holds_iff] using refuted claim listed

end Grid
end Factored.Checker
