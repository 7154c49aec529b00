import Factored.Checker.Steps

/-!
# Finding the order of unit propagation

Nothing in the folder `Tactic` is trusted: it only finds evidence for `Checker.sound`.
-/

namespace Factored.Tactic

open Checker

/-- The steps so far, and what they force with no assumption. -/
structure Propagator where
  steps : Array (List Literal) := #[]
  /-- For each literal, the positions of the steps that have it. -/
  uses : Array (List Nat)
  /-- For each literal, the step that forced it last. -/
  causes : Array Nat
  /-- The literals that are forced with no assumption, as a mask. -/
  known : Nat := 0
  /-- A step that is violated with no assumption. -/
  violated : Option Nat := none

/-- No steps yet, on atoms with numbers below a bound. -/
def Propagator.new (atoms : Nat) : Propagator :=
  { uses := .replicate (2 * atoms) [], causes := .replicate (2 * atoms) 0 }

/-- Visit steps until one is violated or none is left. Returns that step, and what is then known. -/
partial def visit (known : Nat) : List (List Nat) → StateM Propagator (Option Nat × Nat)
  | [] => return (none, known)
  | [] :: pending => visit known pending
  | (position :: others) :: pending => do
    match (← get).steps[position]!.filter (!known.testBit ·) with
    | [] => return (some position, known)
    | [last] =>
      let forced := opposite last
      if known.testBit forced then return ← visit known (others :: pending)
      modify fun state => { state with causes := state.causes.set! forced position }
      visit (known ||| 1 <<< forced) (others :: pending ++ [(← get).uses[forced]!])
    | _ => visit known (others :: pending)

/-- Put a step on the reversed order, after the causes of those of its literals that are not
seen. -/
partial def Propagator.explain (state : Propagator) (position : Nat) :
    StateM (Nat × List Nat) Unit := do
  for literal in state.steps[position]! do
    unless (← get).1.testBit literal do
      modify fun (seen, order) => (seen ||| 1 <<< literal ||| 1 <<< opposite literal, order)
      state.explain state.causes[literal]!
  modify fun (seen, order) => (seen, position :: order)

/-- Accept a step. -/
def addStep (literals : List Literal) : StateM Propagator Unit := do
  let position := (← get).steps.size
  modify fun state => { state with
    steps := state.steps.push literals
    uses := literals.foldl (·.modify · (position :: ·)) state.uses }
  if (← get).violated.isNone then
    let (violated, known) ← visit (← get).known [[position]]
    modify ({ · with violated, known })

/-- The order in which unit propagation refutes some literals, if it does. -/
def findOrder (literals : List Literal) : StateM Propagator (Option (List Nat)) := do
  if literals.any (literals.contains <| opposite ·) then return some []
  let assumed := literalSet literals
  let forced := (← get).known
  let violated ← match literals.find? (forced.testBit <| opposite ·), (← get).violated with
    | _, some position => pure (some position)
    | some literal, none => pure (some (← get).causes[opposite literal]!)
    | none, none => (·.1) <$> visit (forced ||| assumed) (literals.map ((← get).uses[·]!))
  let state ← get
  return violated.map fun position => ((state.explain position).run (assumed, [])).2.2.reverse

end Factored.Tactic
