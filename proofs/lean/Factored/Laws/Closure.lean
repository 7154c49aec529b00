import Factored.Theory.Parallel

/-!
# The law `closure`

Call a split *steady* at a factor that is outside its history. Steady splits that overlap enough can
be pooled, and whatever is built from the blocks of a steady split is steady.
-/

namespace Factored

open Classical

variable {F : FactoredSet} {X Y : Split F} {b : F.Factor} {e : Event F}

/-- The events that unions, intersections and differences make from the blocks. -/
inductive Built (X : Split F) : Event F → Prop
  | about {e : Event F} : About X e → Built X e
  | union {x y : Event F} : Built X x → Built X y → Built X (x ∪ y)
  | inter {x y : Event F} : Built X x → Built X y → Built X (x ∩ y)
  | diff {x y : Event F} : Built X x → Built X y → Built X (x \ y)

/-- The families that grow from some splits. -/
inductive Grown (seeds : List (Split F)) : Split F → Prop
  | seed {X : Split F} : X ∈ seeds → Grown seeds X
  | single (x : Event F) : Grown seeds [x]
  /-- Pool two families that both have an event that occurs. -/
  | shared {X Y : Split F} {e : Event F} :
    Grown seeds X → Grown seeds Y → Occurs e → About X e → About Y e → Grown seeds (X ++ Y)
  /-- Pool two families of which the first has the union of the second. -/
  | nested {X Y : Split F} :
    Grown seeds X → Grown seeds Y → About X (domain Y) → Grown seeds (X ++ Y)
  /-- Cut a family into new cells. -/
  | recut {X Y : Split F} : Grown seeds X → (∀ y ∈ Y, Built X y) → Grown seeds Y

theorem Built.subset_domain (built : Built X e) : e ⊆ domain X := by
  induction built with
  | about about => exact about.subset_domain
  | _ => grind

theorem Built.parallel {p : Event F} (built : Built X e) (all : ∀ x ∈ X, Parallel b p x) :
    Parallel b p e := by
  induction built with
  | about about => exact .of_about all about
  | union _ _ hx hy => exact hx.union hy
  | inter _ _ hx hy => exact hx.inter hy
  | diff _ _ hx hy => exact hx.diff hy

theorem steady_of_shared (hX : b ∉ history X) (hY : b ∉ history Y) (occurs : Occurs e)
    (aboutX : About X e) (aboutY : About Y e) : b ∉ history (X ++ Y) :=
  steady_of_pivot occurs <| List.forall_mem_append.2
    ⟨fun _ => aboutX.parallel hX, fun _ => aboutY.parallel hY⟩

theorem steady_of_nested (hX : b ∉ history X) (hY : b ∉ history Y) (about : About X (domain Y)) :
    b ∉ history (X ++ Y) := by
  by_cases occurs : Occurs (domain Y)
  · exact steady_of_shared hX hY occurs about about_domain
  · refine fun varies => hX (history_mono (fun x hx ⟨s, hs⟩ => ?_) varies)
    exact (List.mem_append.1 hx).resolve_right fun hx => occurs ⟨s, mem_domain hx hs⟩

theorem steady_of_built (hX : b ∉ history X) (built : ∀ y ∈ Y, Built X y) : b ∉ history Y := by
  intro varies
  obtain ⟨s, y, hy, hs⟩ := occurs_domain varies
  obtain ⟨x, hx, hs⟩ := (built y hy).subset_domain hs
  exact steady_of_pivot ⟨s, hs⟩
    (fun y hy => (built y hy).parallel fun _ => parallel_blocks hX hx) varies

/-- **closure.** A factor that is outside the histories of some splits is outside that of every
family that grows from them. -/
theorem Laws.closure {seeds : List (Split F)} (steady : ∀ X ∈ seeds, b ∉ history X)
    (grown : Grown seeds Y) : b ∉ history Y := by
  induction grown with
  | seed hX => exact steady _ hX
  | single => exact steady_singleton
  | shared _ _ occurs aboutX aboutY hX hY => exact steady_of_shared hX hY occurs aboutX aboutY
  | nested _ _ about hX hY => exact steady_of_nested hX hY about
  | recut _ built hX => exact steady_of_built hX built

end Factored
