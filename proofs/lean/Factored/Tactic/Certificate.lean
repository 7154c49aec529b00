import Factored.Tactic.Reading
import Lean.Elab.Deriving.ToExpr
import Lean.Elab.Tactic

/-!
# The tactics `certificate` and `compiled_certificate`

Both close a goal of one of the four forms in `Checker.Finding.Holds` by `Checker.sound`.
They differ in who runs the checker.
-/

namespace Factored.Tactic

open Checker Lean Meta Elab Tactic

section
/-- Bare numerals, which the kernel need not unfold. -/
local instance bareNumerals : ToExpr Nat := ⟨mkRawNatLit, mkConst ``Nat⟩

deriving instance ToExpr for RArray
deriving instance ToExpr for Coordinate
deriving instance ToExpr for Placed
deriving instance ToExpr for Atom
deriving instance ToExpr for Join
deriving instance ToExpr for Conclusion
deriving instance ToExpr for Grid
deriving instance ToExpr for Window
deriving instance ToExpr for Checker.Instance
deriving instance ToExpr for Reason
deriving instance ToExpr for Checker.Step
deriving instance ToExpr for Checker.Proof
deriving instance ToExpr for Evidence
end

/-- The database and the finding that a goal speaks of. -/
def statement (goal : MVarId) : MetaM (Expr × Expr) := do
  let D ← mkFreshExprMVar (mkConst ``Database)
  let claims ← mkFreshExprMVar (mkApp (mkConst ``List [0]) (mkConst ``Claim))
  for finding in [mkApp (mkConst ``Finding.proved) claims, mkApp (mkConst ``Finding.refuted) claims,
      mkConst ``Finding.inconsistent, mkConst ``Finding.consistent] do
    if ← withReducible (isDefEq (mkApp2 (mkConst ``Finding.Holds) D finding) (← goal.getType)) then
      return (← instantiateMVars D, ← instantiateMVars finding)
  throwError "a certificate shows only whether a database entails claims, or is consistent"

/-- The number of tests that the kernel takes at once. It keeps all it computes until it is done. -/
def partSize : Evidence → Nat
  | .models _ => 16
  | _ => 64

/-- Have the kernel show, part by part, that a list of so many tests passes. -/
def kernelRun (tests : Expr) (count size : Nat) : MetaM Expr := do
  let tests ← mkAuxDefinitionFor (← mkAuxDeclName `tests) tests (compile := false)
  let run (part : Expr) : MetaM Expr := do
    let claim ← mkEq (mkApp (mkConst ``passes) part) (toExpr true)
    let lemma ← withOptions (Elab.async.set · false) <|
      mkAuxLemma [] claim (← mkEqRefl (toExpr true))
    return mkConst lemma
  let dropped (start : Nat) := mkAppM ``List.drop #[mkRawNatLit start, tests]
  let starts := (List.range (count / size)).map (· * size)
  starts.foldrM (init := ← run (← dropped (starts.length * size))) fun start rest => do
    let part ← run (← mkAppM ``List.take #[mkRawNatLit size, ← dropped start])
    return mkApp5 (mkConst ``passes_in_parts) tests (mkRawNatLit start) (mkRawNatLit size) part rest

/-- Prove a finding from a certificate. The kernel runs the checker, so no axiom is added. -/
elab "certificate " text:str : tactic => liftMetaFinishingTactic fun goal => do
  let (D, finding) ← statement goal
  let database ← unsafe evalExpr Database (mkConst ``Database) D
  let claimed ← unsafe evalExpr Finding (mkConst ``Finding) finding
  match readEvidence database claimed text.getString with
  | .error cause => throwError "the certificate is rejected: {cause}"
  | .ok found =>
    let tests := obligations database claimed found
    unless passes tests do throwError "the certificate is rejected by the checker"
    let evidence ← mkAuxDefinitionFor (← mkAuxDeclName `evidence) (toExpr found) (compile := false)
    let passed ←
      kernelRun (mkApp3 (mkConst ``obligations) D finding evidence) tests.length (partSize found)
    goal.assign (mkApp4 (mkConst ``sound) D finding evidence passed)

/-- Prove a finding from a certificate by compiled evaluation. This is much faster, and adds an
axiom that trusts Lean's compiler and interpreter. -/
elab "compiled_certificate " text:str : tactic => do
  liftMetaTactic fun goal => do
    let (D, finding) ← statement goal
    let found := mkApp3 (mkConst ``evidence) D finding (toExpr text.getString)
    goal.apply (mkApp3 (mkConst ``sound) D finding found)
  try evalTactic (← `(tactic| native_decide))
  catch _ => throwError "the certificate is rejected by the checker"

end Factored.Tactic
