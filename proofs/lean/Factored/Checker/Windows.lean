import Factored.Checker.Claims

/-!
# Windows

A window is a few declared variables. It labels each point by its joint value on them, so its masks
stay small however many variables the database has. A mask of one window can be *lifted* to any
window that has all its variables.
-/

namespace Factored.Checker

/-- Masks of one width side by side, the first lowest. -/
def concat (width : Nat) : List Nat → Nat
  | [] => 0
  | x :: rest => 2 ^ width * concat width rest + x % 2 ^ width

/-- Over the joint values of `window`, the mask of those whose part in `scope` passes a test. -/
def tabulate : (window scope : List Coordinate) → (test : Nat → Bool) → Nat
  | [], _, test => (test 0).toNat
  | c :: window, scope, test =>
    concat (count window) <|
      if scope.head? = some c then
        (List.range c.size).map fun value =>
          tabulate window scope.tail fun i => test (value * count scope.tail + i)
      else List.replicate c.size (tabulate window scope test)

/-- Some coordinates, and the mask of their joint values that the constraints allow. -/
structure Window where
  scope : List Coordinate
  everything : Nat

namespace Window

/-- The window has all that a variable reads. -/
def has (W : Window) (x : Variable) : Bool := x.scope.isSublist W.scope

/-- Masks over the window's joint values. -/
def reader (W : Window) : Reader :=
  ⟨W.everything, fun scope test => tabulate W.scope scope test &&& W.everything⟩

/-- The window with no regard to constraints. -/
def free (scope : List Coordinate) : Window := ⟨scope, 2 ^ count scope - 1⟩

/-- The window without the joint values that fail a constraint on its own variables. -/
def of (D : Database) (scope : List Coordinate) : Window :=
  ⟨scope, (free scope).reader.given (D.constraints.filter ((free scope).has ·.1))⟩

/-- It is a window of the database. -/
def valid (D : Database) (W : Window) : Bool :=
  W.scope.isSublist (D.declared.flatMap (·.scope)) && W.everything == (of D W.scope).everything

/-- The number of a point's joint value. -/
def label (W : Window) (M : Model) (s : M.Point) : Nat := index (M.outcome s) W.scope

/-- The window is right about a model. -/
structure Fits (W : Window) (M : Model) : Prop where
  in_range : ∀ s, ∀ c ∈ W.scope, (M.outcome s).getD c.place 0 < c.size
  total : ∀ s, s ∈ event (W.label M) W.everything

end Window

theorem index_lt {ω : Outcome} {scope : List Coordinate}
    (in_range : ∀ c ∈ scope, ω.getD c.place 0 < c.size) : index ω scope < count scope := by
  induction scope with
  | nil => exact Nat.one_pos
  | cons c rest ih =>
    obtain ⟨first, others⟩ := List.forall_mem_cons.1 in_range
    calc index ω (c :: rest)
      _ < (ω.getD c.place 0 + 1) * count rest := by
        rw [Nat.succ_mul]
        exact Nat.add_lt_add_left (ih others) _
      _ ≤ count (c :: rest) := Nat.mul_le_mul_right _ first

theorem testBit_concat {width i : Nat} (small : i < width) (masks : List Nat) (k : Nat) :
    (concat width masks).testBit (k * width + i) = (masks[k]?.getD 0).testBit i := by
  induction masks generalizing k with
  | nil => simp [concat]
  | cons x rest ih =>
    rw [concat, Nat.testBit_two_pow_mul_add _ (Nat.mod_lt _ (Nat.two_pow_pos _))]
    cases k with
    | zero => simp [small]
    | succ k =>
      rw [Nat.succ_mul, if_neg (by omega),
        show k * width + width + i - width = k * width + i by omega]
      exact ih k

theorem testBit_tabulate {ω : Outcome} {window scope : List Coordinate}
    (within : scope.Sublist window)
    (in_range : ∀ c ∈ window, ω.getD c.place 0 < c.size) (test : Nat → Bool) :
    (tabulate window scope test).testBit (index ω window) = test (index ω scope) := by
  induction window generalizing scope test with
  | nil =>
    obtain rfl := List.sublist_nil.1 within
    cases passes : test 0 <;> simp [tabulate, index, passes]
  | cons c window ih =>
    obtain ⟨first, others⟩ := List.forall_mem_cons.1 in_range
    rw [tabulate, index, testBit_concat (index_lt others)]
    split
    · obtain ⟨rest, rfl⟩ := List.head?_eq_some_iff.1 ‹_›
      rw [List.getElem?_map, List.getElem?_range first]
      exact ih (List.cons_sublist_cons.1 within) others _
    · rw [List.getElem?_replicate, if_pos first]
      cases within with
      | cons _ within => exact ih within others _
      | cons_cons => contradiction

variable {W : Window} {M : Model} {D : Database}

theorem Window.Fits.mem_select (fits : W.Fits M) {scope : List Coordinate}
    (within : scope.isSublist W.scope) (test : Nat → Bool) (s : M.Point) :
    s ∈ event (W.label M) (W.reader.select scope test) ↔ test (index (M.outcome s) scope) := by
  rw [← testBit_tabulate (List.isSublist_iff_sublist.1 within) (fits.in_range s) test]
  simp only [Window.reader, event_and, Set.mem_inter, fits.total, and_true]
  rfl

theorem Window.Fits.reads (fits : W.Fits M) {X : List Variable} (has : X.all W.has) :
    W.reader.Reads M (W.label M) X :=
  ⟨fits.total, fun x hx => fits.mem_select (List.all_eq_true.1 has x hx)⟩

theorem Window.fits (valid : W.valid D) (outcomes : ∀ s, D.IsOutcome (M.outcome s)) : W.Fits M := by
  simp only [Window.valid, Bool.and_eq_true, List.isSublist_iff_sublist, beq_iff_eq] at valid
  have in_range (s) (c) (hc : c ∈ W.scope) := (outcomes s).in_range c (valid.1.subset hc)
  have unconstrained : (free W.scope).Fits M :=
    ⟨in_range, fun s => by simpa [mem_event, free, label] using index_lt (in_range s)⟩
  have reads := unconstrained.reads (X := (D.constraints.filter ((free W.scope).has ·.1)).map (·.1))
    (by simp only [List.all_map, List.all_eq_true]; exact fun _ h => (List.mem_filter.1 h).2)
  refine ⟨in_range, fun s => ?_⟩
  have allowed : s ∈ M.event (D.constraints.filter ((free W.scope).has ·.1)) :=
    fun c hc => (outcomes s).allowed c (List.mem_filter.1 hc).1
  rw [← reads.given fun _ => id] at allowed
  exact valid.2 ▸ allowed

/-! ## Reading atoms in another window -/

variable {ε ε' : Type}

/-- The events that an atom speaks of. -/
def Atom.events : Atom ε → List ε
  | occurs e => [e]
  | varies X => X
  | some P => P.flatMap (·.2)

/-- The atom with each event replaced. -/
def Atom.map (f : ε → ε') : Atom ε → Atom ε'
  | occurs e => occurs (f e)
  | varies X => varies (X.map f)
  | some P => some (P.map fun part => (part.1, part.2.map f))

theorem Atom.holds_map {F : FactoredSet} {old : ε → Event F} {new : ε' → Event F} {f : ε → ε'}
    {factor : Option F.Factor} {atom : Atom ε} (same : ∀ e ∈ atom.events, new (f e) = old e) :
    (atom.map f).Holds new factor ↔ atom.Holds old factor := by
  have same_split {X : List ε} (among : X ⊆ atom.events) : (X.map f).map new = X.map old :=
    List.map_map.trans (List.map_congr_left fun e he => same e (among he))
  cases atom with
  | occurs e => simp only [map, Holds, same e (by simp [events])]
  | varies X => simp only [map, Holds, same_split (X := X) fun _ => id]
  | some P =>
    simp only [map, Holds, Meets, List.forall_mem_map]
    refine exists_congr fun b => forall_congr' fun part => imp_congr_right fun listed => ?_
    rw [same_split fun e he => List.mem_flatMap.2 ⟨part, listed, he⟩]

end Factored.Checker
