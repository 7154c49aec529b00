import Lean

/-!
# The audit of axioms

Fails unless all of the library, and every stored theorem, rests on Lean's three standard axioms at
most. So none of them has a `sorry`, a further axiom, or compiled evaluation.
-/

open Lean

def standard : List Name := [``propext, ``Classical.choice, ``Quot.sound]

/-- The declarations of the project that rest on another axiom, each with that axiom. -/
def audit : CoreM (Array (Name × Name)) := do
  let env ← getEnv
  let mut faults := #[]
  for module in env.header.moduleNames, data in env.header.moduleData do
    unless [`Factored, `Theorems].contains module.getRoot do continue
    -- No proof can refer to an unsafe definition.
    for declaration in data.constants.filter (!·.isUnsafe) do
      for used in ← collectAxioms declaration.name do
        unless standard.contains used do faults := faults.push (declaration.name, used)
  return faults

def main : IO UInt32 := do
  initSearchPath (← findSysroot)
  let stored := (← System.FilePath.readDir "Theorems").filterMap (·.path.fileStem)
  let modules := #[`Factored] ++ stored.map (Name.str `Theorems)
  let env ← importModules (modules.map ({ module := · })) {}
  let context := { fileName := "", fileMap := default, maxHeartbeats := 0 }
  let faults ← audit.toIO' context { env }
  for (declaration, used) in faults do IO.eprintln s!"{declaration} rests on {used}"
  unless faults.isEmpty do return 1
  IO.println s!"The library and {stored.size} stored files use standard axioms only."
  return 0
