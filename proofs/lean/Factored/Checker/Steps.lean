import Factored.Checker.Instances
import Factored.Checker.Obligations
import Factored.Checker.Windows

/-!
# Proofs

A proof is a list of steps. Each lists literals that cannot all be true, at any factor of any model
of the database, with the reason why. Nothing here searches: the order of unit propagation and the
instance of each law are given.
-/

namespace Factored.Checker

open Lean (RArray)

/-- The number of a window, and a mask in it. -/
structure Placed where
  (window mask : Nat)
  deriving DecidableEq

/-- Literal `2n + 1` says that atom `n` is true, and `2n` that it is false. -/
abbrev Literal := Nat

/-- The literal of the same atom with the other sign. -/
def opposite (literal : Nat) : Nat := literal + 1 - 2 * (literal % 2)

/-- Why the literals of a step cannot all be true. -/
inductive Reason
  | law (window : Nat) (law : Instance)
  | rule (window number : Nat)
  | witness
  /-- The earlier steps at these positions force one literal each, and the last is violated. -/
  | propagation (order : List Nat)
  /-- Let the factor at hand be one that meets the pattern of `demand`, and propagate. -/
  | discharge (demand : Literal) (parts : List Literal) (order : List Nat)

/-- The negation of a clause, with its reason. -/
structure Step where
  literals : List Literal
  reason : Reason

/-- Tables are trees, so that the kernel finds an entry quickly. -/
structure Proof where
  windows : RArray Window
  atoms : RArray (Atom Placed)
  steps : RArray Step
  length : Nat

/-- A set of literals as a mask. -/
def literalSet (literals : List Literal) : Nat := whole (literals.map (2 ^ ·))

/-- The entries of a table. -/
def entries {α : Type} : RArray α → List α
  | .leaf a => [a]
  | .branch _ left right => entries left ++ entries right

/-- The law `witness`: the factor at hand meets a pattern that no factor is said to meet. -/
def isWitness (Γ : List (Fact Placed)) : Bool :=
  Γ.any fun
    | (false, .some P) => P.any (·.1) && P.all fun part => Γ.contains (part.1, .varies part.2)
    | _ => false

/-- Whether a fact says nothing of the factor at hand. -/
def isGlobal : Fact Placed → Bool
  | (_, .varies _) => false
  | _ => true

/-- Whether the first fact says that a pattern is met, and the second is a part of it. -/
def isPartOf : Fact Placed → Fact Placed → Bool
  | (true, .some P), (sign, .varies X) => P.contains (sign, X)
  | _, _ => false

namespace Proof

variable (D : Database) (proof : Proof)

/-- What a literal says. -/
def fact (literal : Literal) : Fact Placed := (literal % 2 == 1, proof.atoms.get (literal / 2))

/-- Whether window `w` has all the variables of the literals' atoms. -/
def readable (w : Nat) (literals : List Literal) : Bool :=
  literals.all fun literal => (proof.fact literal).2.events.all fun e =>
    e.window == w || (proof.windows.get e.window).scope.isSublist (proof.windows.get w).scope

/-- An event as a mask of window `w`. -/
def lift (w : Nat) (e : Placed) : Nat :=
  bif e.window == w then e.mask
  else (proof.windows.get w).reader.select (proof.windows.get e.window).scope e.mask.testBit

/-- What some literals say, in window `w`. -/
def read (w : Nat) (literals : List Literal) : Facts :=
  literals.map fun literal => ((proof.fact literal).1, (proof.fact literal).2.map (proof.lift w))

/-- Unit propagation from the literals in `known`, on steps before `position`. -/
def propagates (position known : Nat) : List Nat → Bool
  | [] => false
  | earlier :: order =>
    earlier < position &&
      match (proof.steps.get earlier).literals.filter (!known.testBit ·) with
      | [] => true
      | [last] => propagates position (known ||| 2 ^ opposite last) order
      | _ => false

/-- Whether the literals hold an opposite pair, or lead to a violated step. -/
def contradicts (position : Nat) (literals : List Literal) (order : List Nat) : Bool :=
  proof.propagates position (literalSet literals) order ||
    literals.any fun literal => literals.contains (opposite literal)

/-- Whether a step's reason holds. -/
def accepts (position : Nat) (literals : List Literal) : Reason → Bool
  | .law w law =>
    proof.readable w literals &&
      law.refutes (proof.windows.get w).everything (proof.read w literals)
  | .rule w number =>
    let W := proof.windows.get w
    let Γ := proof.read w literals
    proof.readable w literals && D.rules[number]?.any fun rule =>
      rule.variables.all W.has && (W.reader.objections rule).any (·.facts.all Γ.implies)
  | .witness => isWitness (literals.map proof.fact)
  | .propagation order => proof.contradicts position literals order
  | .discharge demand parts order =>
    literals.contains demand && literals.all (isGlobal <| proof.fact ·) &&
      parts.all (isPartOf (proof.fact demand) <| proof.fact ·) &&
      proof.contradicts position (parts ++ literals) order

/-- All windows and all steps must be in order. -/
def obligations : Obligations :=
  forEach (entries proof.windows) (Window.valid D) ++
    forEach (List.range proof.length) fun position =>
      let step := proof.steps.get position
      proof.accepts D position step.literals step.reason

/-- Whether, in window `w`, each objection to a claim clashes or violates one of some steps. -/
def concludes (claim : Claim) (w : Nat) (positions : List Nat) : Bool :=
  let W := proof.windows.get w
  let forbidden := positions.map fun position => proof.read w (proof.steps.get position).literals
  claim.variables.all W.has &&
    positions.all (fun position =>
      position < proof.length && proof.readable w (proof.steps.get position).literals) &&
    (W.reader.objections claim).all fun objection =>
      forbidden.any (·.all objection.facts.implies) || objection.facts.clash

/-! ## Soundness -/

/-- The event that a mask in a window stands for. -/
def meaning (M : Model) (e : Placed) : Event M.toFactoredSet :=
  event ((proof.windows.get e.window).label M) e.mask

/-- All the literals are true. -/
def Holds (M : Model) (factor : Option M.Factor) (literals : List Literal) : Prop :=
  ∀ literal ∈ literals, (proof.fact literal).Holds (proof.meaning M) factor

/-- No step before `position` is violated, at any factor. -/
def SoundUpTo (M : Model) (position : Nat) : Prop :=
  ∀ earlier < position, ∀ factor, ¬ proof.Holds M factor (proof.steps.get earlier).literals

end Proof

theorem get_mem_entries {α : Type} (table : RArray α) (n : Nat) : table.get n ∈ entries table := by
  rw [RArray.get_eq_getImpl]
  induction table <;> grind [RArray.getImpl, entries]

theorem testBit_literalSet {literals : List Literal} {literal : Literal} :
    (literalSet literals).testBit literal ↔ literal ∈ literals := by
  induction literals <;> simp_all [literalSet, whole, Nat.testBit_two_pow, eq_comm (b := literal)]

section
variable {F : FactoredSet} {meaning : Placed → Event F} {factor : Option F.Factor}

theorem isWitness_sound {Γ : List (Fact Placed)} (h : isWitness Γ) :
    ¬ AllHold meaning factor Γ := by
  intro facts
  obtain ⟨fact, listed, h⟩ := List.any_eq_true.1 h
  split at h
  next P =>
    simp only [Bool.and_eq_true, List.any_eq_true, List.all_eq_true, List.contains_iff_mem] at h
    obtain ⟨⟨part, hpart, positive⟩, parts⟩ := h
    -- The pattern has a positive part, so the factor at hand is a real one.
    obtain ⟨b, rfl, _⟩ := (facts _ (parts part hpart)).2 positive
    have meets : Meets meaning b P := fun part hpart => by
      simpa [Fact.Holds, Atom.Holds] using facts _ (parts part hpart)
    exact Bool.false_ne_true ((facts _ listed).1 (Laws.witness meets))
  next => cases h

theorem isGlobal_sound {fact : Fact Placed} (global : isGlobal fact)
    (holds : fact.Holds meaning factor) (other : Option F.Factor) : fact.Holds meaning other :=
  match fact with
  | (_, .occurs _) | (_, .some _) => holds

/-- A fact that is true has a factor at which all its parts are. -/
theorem exists_factor_of_parts {demand : Fact Placed} (holds : demand.Holds meaning factor) :
    ∃ other, ∀ part : Fact Placed, isPartOf demand part → part.Holds meaning other := by
  obtain ⟨_ | _, _ | _ | P⟩ := demand
  case true.some =>
    obtain ⟨b, meets⟩ := holds.2 rfl
    refine ⟨some b, fun (sign, .varies X) listed => ?_⟩
    simpa [Fact.Holds, Atom.Holds] using meets _ (List.contains_iff_mem.1 listed)
  all_goals exact ⟨none, by simp [isPartOf]⟩

end

namespace Proof

variable {D : Database} {proof : Proof} {M : Model} {factor : Option M.Factor} {position w : Nat}
  {literals : List Literal}

theorem holds_opposite (literal : Nat) :
    (proof.fact (opposite literal)).Holds (proof.meaning M) factor ↔
      ¬ (proof.fact literal).Holds (proof.meaning M) factor := by
  have atom : opposite literal / 2 = literal / 2 := by unfold opposite; omega
  have sign : opposite literal % 2 = 1 ↔ ¬ literal % 2 = 1 := by unfold opposite; omega
  simp only [fact, Fact.Holds, atom, beq_iff_eq, sign]
  grind

theorem propagates_sound (sound : proof.SoundUpTo M position) {known : Nat} {order : List Nat}
    (h : proof.propagates position known order)
    (holds : ∀ literal, known.testBit literal →
      (proof.fact literal).Holds (proof.meaning M) factor) :
    False := by
  induction order generalizing known with
  | nil => cases h
  | cons earlier order ih =>
    simp only [propagates, Bool.and_eq_true, decide_eq_true_eq] at h
    obtain ⟨before, h⟩ := h
    -- Some literal of the earlier step is false, and so it is not among the known ones.
    refine sound earlier before factor fun literal listed =>
      Classical.byContradiction fun fails => ?_
    have unknown : literal ∈ (proof.steps.get earlier).literals.filter (!known.testBit ·) :=
      List.mem_filter.2 ⟨listed, by simpa using mt (holds literal) fails⟩
    split at h
    next none_left => simp [none_left] at unknown
    next last one_left =>
      obtain rfl : literal = last := by simpa [one_left] using unknown
      refine ih h fun other bit => ?_
      obtain old | rfl : known.testBit other ∨ opposite literal = other := by
        simpa [Nat.testBit_two_pow] using bit
      · exact holds other old
      · exact (holds_opposite literal).2 fails
    next => cases h

theorem contradicts_sound (sound : proof.SoundUpTo M position) {order : List Nat}
    (h : proof.contradicts position literals order) : ¬ proof.Holds M factor literals := by
  intro holds
  obtain h | h := Bool.or_eq_true_iff.1 h
  · exact propagates_sound sound h fun literal bit => holds literal (testBit_literalSet.1 bit)
  · obtain ⟨literal, listed, both⟩ := List.any_eq_true.1 h
    exact (holds_opposite literal).1 (holds _ (List.contains_iff_mem.1 both)) (holds _ listed)

/-- Reading in a window keeps the meaning. -/
theorem allHold_read (fits : (proof.windows.get w).Fits M) (readable : proof.readable w literals) :
    AllHold (event ((proof.windows.get w).label M)) factor (proof.read w literals) ↔
      proof.Holds M factor literals := by
  simp only [Proof.readable, List.all_eq_true, Bool.or_eq_true, beq_iff_eq] at readable
  refine List.forall_mem_map.trans (forall_congr' fun literal => imp_congr_right fun listed => ?_)
  refine iff_congr (Atom.holds_map fun e he => ?_) .rfl
  by_cases same : e.window = w
  · simp [lift, meaning, same]
  · rw [lift, beq_false_of_ne same]
    exact Set.ext (fits.mem_select ((readable literal listed e he).resolve_left same) _)

theorem accepts_sound (model : M.Satisfies D) (fits : ∀ w, (proof.windows.get w).Fits M)
    (sound : proof.SoundUpTo M position) {reason : Reason}
    (h : proof.accepts D position literals reason) :
    ¬ proof.Holds M factor literals := by
  intro holds
  cases reason <;> simp only [accepts, Bool.and_eq_true, and_assoc] at h
  case law w law =>
    have facts := (allHold_read (fits w) h.1).2 holds
    exact facts.not_refuted (Set.ext fun s => iff_of_true ((fits w).total s) trivial) law h.2
  case rule w number =>
    have facts := (allHold_read (fits w) h.1).2 holds
    simp only [Option.any_eq_true, Bool.and_eq_true, List.any_eq_true] at h
    obtain ⟨rule, found, has, objection, listed, implied⟩ := h.2
    have obeyed := model.rules rule (List.mem_of_getElem? found)
    exact (((fits w).reads has).holds_iff fun _ => id).1 obeyed objection listed
      (Objection.allHold_iff.1 (facts.all_implied implied))
  case witness => exact isWitness_sound h (List.forall_mem_map.2 holds)
  case propagation => exact contradicts_sound sound h holds
  case discharge demand parts order =>
    simp only [List.contains_iff_mem, List.all_eq_true] at h
    obtain ⟨demanded, global, parts, contradicts⟩ := h
    obtain ⟨other, meets⟩ := exists_factor_of_parts (holds demand demanded)
    refine contradicts_sound (factor := other) sound contradicts (List.forall_mem_append.2 ⟨?_, ?_⟩)
    · exact fun part listed => meets _ (parts part listed)
    · exact fun literal listed =>
        isGlobal_sound (global literal listed) (holds literal listed) other

theorem fits_of_valid (valid : passes (proof.obligations D)) (model : M.Satisfies D) (w : Nat) :
    (proof.windows.get w).Fits M :=
  Window.fits (passes_forEach.1 (passes_append.1 valid).1 _ (get_mem_entries _ w)) model.outcomes

/-- **Each step of a valid proof is true at every factor of every model.** -/
theorem sound_of_valid (valid : passes (proof.obligations D)) (model : M.Satisfies D) :
    proof.SoundUpTo M proof.length := by
  have accepted := passes_forEach.1 (passes_append.1 valid).2
  intro position
  induction position using Nat.strongRecOn with
  | ind position ih =>
    exact fun listed factor => accepts_sound model (fits_of_valid valid model)
      (fun earlier before => ih earlier before (by omega)) (accepted position (by simpa))

theorem entails_of_concludes (valid : passes (proof.obligations D)) {claim : Claim}
    {positions : List Nat} (h : proof.concludes claim w positions) : D.Entails claim := by
  intro M model
  have fits := fits_of_valid valid model w
  simp only [concludes, Bool.and_eq_true] at h
  obtain ⟨⟨has, usable⟩, answered⟩ := h
  refine ((fits.reads has).holds_iff fun _ => id).2 fun objection listed holds => ?_
  have facts := (Objection.allHold_iff (factor := none)).2 holds
  obtain violated | clash := Bool.or_eq_true_iff.1 (List.all_eq_true.1 answered objection listed)
  · obtain ⟨position, listed, implied⟩ := List.any_eq_true.1 (List.any_map ▸ violated)
    obtain ⟨before, readable⟩ := Bool.and_eq_true_iff.1 (List.all_eq_true.1 usable position listed)
    exact sound_of_valid valid model position (of_decide_eq_true before) none
      ((allHold_read fits readable).1 (facts.all_implied implied))
  · exact facts.not_clash clash

end Proof
end Factored.Checker
