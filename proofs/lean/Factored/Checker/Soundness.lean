import Factored.Checker.Countermodels
import Factored.Checker.Steps

/-!
# The checker is sound

The checker is a program that runs `obligations`. By `sound`, whatever it accepts is true in the
sense of `Definitions.lean`. So nothing in the folder `Checker` needs to be trusted.
-/

namespace Factored.Checker

/-- What a certificate can show about a database. -/
inductive Finding
  | proved (claims : List Claim)
  | inconsistent
  | refuted (claims : List Claim)
  | consistent

/-- The statement of a finding. -/
@[reducible] def Finding.Holds (D : Database) : Finding → Prop
  | proved claims => ∀ claim ∈ claims, D.Entails claim
  | inconsistent => ¬ D.Consistent
  | refuted claims => ∀ claim ∈ claims, ¬ D.Entails claim
  | consistent => D.Consistent

/-- Where a proof shows a claim: a window, and the positions of the steps that answer objections. -/
structure Conclusion where
  window : Nat
  positions : List Nat

/-- The evidence for a finding. -/
inductive Evidence
  /-- With one conclusion for each claim. For an inconsistency, the last step has no literals. -/
  | proof (proof : Proof) (conclusions : List Conclusion)
  /-- Each with the positions of the claims that are false in it. -/
  | models (models : List (Grid × List Nat))
  | none

/-- The tests that the evidence must pass to show the finding. -/
def obligations (D : Database) : Finding → Evidence → Obligations
  | .proved claims, .proof proof conclusions =>
    proof.obligations D ++ (fun _ => claims.length == conclusions.length) ::
      forEach (claims.zip conclusions) fun (claim, conclusion) =>
        proof.concludes claim conclusion.window conclusion.positions
  | .inconsistent, .proof proof _ =>
    (fun _ => 0 < proof.length && (proof.steps.get (proof.length - 1)).literals.isEmpty) ::
      proof.obligations D
  | .refuted claims, .models models =>
    (forEach (List.range claims.length) fun i => models.any (·.2.contains i)) ++
      models.flatMap fun (grid, positions) => grid.obligations D (positions.filterMap (claims[·]?))
  | .consistent, .models ((grid, _) :: others) =>
    grid.obligations D [] ++ others.flatMap (·.1.obligations D [])
  | _, _ => [fun _ => false]

/-- **Whatever the checker accepts is true.** -/
theorem sound (D : Database) (finding : Finding) (evidence : Evidence)
    (h : passes (obligations D finding evidence) = true) : finding.Holds D := by
  unfold obligations at h
  split at h
  next claims proof conclusions =>
    simp only [passes_append, passes_cons, passes_forEach, beq_iff_eq] at h
    obtain ⟨valid, paired, concluded⟩ := h
    rw [Finding.Holds, ← List.map_fst_zip (Nat.le_of_eq paired), List.forall_mem_map]
    exact fun pair listed => Proof.entails_of_concludes valid (concluded pair listed)
  next proof _ =>
    simp only [passes_cons, Bool.and_eq_true, decide_eq_true_eq, List.isEmpty_iff] at h
    obtain ⟨⟨positive, empty⟩, valid⟩ := h
    intro ⟨M, model⟩
    refine Proof.sound_of_valid valid model _ (Nat.sub_one_lt_of_lt positive) none ?_
    simp [Proof.Holds, empty]
  next claims models =>
    simp only [passes_append, passes_forEach, passes_flatMap] at h
    intro claim listed entails
    obtain ⟨i, small, rfl⟩ := List.getElem_of_mem listed
    obtain ⟨entry, listed, assigned⟩ := List.any_eq_true.1 (h.1 i (List.mem_range.2 small))
    obtain ⟨M, model, refuted⟩ := Grid.exists_model (h.2 entry listed)
    exact refuted _ (List.mem_filterMap.2 ⟨i, by simpa using assigned, by simp⟩) (entails M model)
  next => exact (Grid.exists_model (passes_append.1 h).1).imp fun _ => And.left
  next => cases h

end Factored.Checker
