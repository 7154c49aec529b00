import Factored.Definitions

/-!
# Claims as they are written in a database

The examples at the end show each form.
-/

namespace Factored

open Lean

/-- The words between the two sides of a claim. -/
declare_syntax_cat claimRelation (behavior := symbol)
scoped syntax "⊥" : claimRelation
scoped syntax &"not" "⊥" : claimRelation
scoped syntax &"before" : claimRelation
scoped syntax &"weakly" &"before" : claimRelation
scoped syntax &"never" &"before" : claimRelation
scoped syntax &"same" &"history" &"as" : claimRelation

/-- A variable that is given, or one value of it. -/
syntax claimGiven := ident (" = " term:max)?

/-- A claim about two lists of variables. -/
scoped syntax "⟪" ident,+ claimRelation ident,+ (" | " claimGiven,+)? "⟫" : term

macro_rules
  | `(⟪$left,* $relation:claimRelation $right,* $[| $items,*]?⟫) => do
    let mut given : Array Ident := #[]
    let mut conditions : Array Term := #[]
    for item in (items.map (·.getElems)).getD #[] do
      match item with
      | `(claimGiven| $x:ident) => given := given.push x
      | `(claimGiven| $x:ident = $value) =>
        conditions := conditions.push (← `(($x, ($value : Value))))
      | _ => Macro.throwUnsupported
    let X ← `([$[$left],*])
    let Y ← `([$[$right],*])
    let E ← `([$conditions,*])
    let time (relation : Term) : MacroM Term := do
      if given.isEmpty then `(Claim.time $relation $X $Y $E)
      else Macro.throwError "time is conditional on an event, not a variable; name a value"
    match relation with
    | `(claimRelation| ⊥) => `(Claim.orthogonal $X $Y [$[$given],*] $E)
    | `(claimRelation| not ⊥) => `(Claim.notOrthogonal $X $Y [$[$given],*] $E)
    | `(claimRelation| before) => time (← `(Time.before))
    | `(claimRelation| weakly before) => time (← `(Time.weaklyBefore))
    | `(claimRelation| never before) => time (← `(Time.neverBefore))
    | `(claimRelation| same history as) => time (← `(Time.sameHistory))
    | _ => Macro.throwUnsupported

/-! What the notation stands for, checked by Lean. -/

section
variable (U W X Y Z : Variable)

example : ⟪X, Y ⊥ Z | W, U = 1⟫ = .orthogonal [X, Y] [Z] [W] [(U, .number 1)] := rfl
example : ⟪X not ⊥ Y, Z | U, W⟫ = .notOrthogonal [X] [Y, Z] [U, W] [] := rfl
example : ⟪X before Y | Z = "high"⟫ = .time .before [X] [Y] [(Z, .text "high")] := rfl
example : ⟪X weakly before Y⟫ = .time .weaklyBefore [X] [Y] [] := rfl
example : ⟪X never before Y⟫ = .time .neverBefore [X] [Y] [] := rfl
example : ⟪X same history as Y⟫ = .time .sameHistory [X] [Y] [] := rfl

end
end Factored
