import Factored.Laws.Closure
import Factored.Semigraphoid
import Factored.Theory.Square

/-!
# Events as bit masks

Give each point a number, its *label*. A natural number then stands for the event of the points
whose labels are among its bits. This file has the operations on such masks, and what they mean.
-/

namespace Factored.Checker

/-- The union. -/
def whole : List Nat → Nat
  | [] => 0
  | x :: X => x ||| whole X

/-- The difference. -/
def minus (x y : Nat) : Nat := x ^^^ (x &&& y)

/-- Each block, cut down to an event. -/
def cut (X : List Nat) (e : Nat) : List Nat := X.map (· &&& e)

/-- The non-empty intersections of a block of each. -/
def meet (X Y : List Nat) : List Nat := (X.flatMap (cut Y)).filter (· != 0)

/-- The common refinement of several splits of `everything`. -/
def meetAll (everything : Nat) (splits : List (List Nat)) : List Nat :=
  splits.foldr meet [everything]

/-- Whether `e` is a union of blocks. -/
def isAbout (X : List Nat) (e : Nat) : Bool := whole (X.filter fun x => x &&& e == x) == e

/-- Whether each non-empty block of `X` is a block of `Y`. -/
def isAmong (X Y : List Nat) : Bool := X.all fun x => x == 0 || Y.contains x

/-- Whether at most one block is not empty. -/
def isConstant (X : List Nat) : Bool := isAmong X [whole X]

/-- Whether rows and columns split one event. -/
def isSquare (r₀ r₁ c₀ c₁ : Nat) : Bool :=
  r₀ ||| r₁ == c₀ ||| c₁ && r₀ &&& r₁ == 0 && c₀ &&& c₁ == 0

variable {F : FactoredSet} (label : F.Point → Nat)

/-- The event that a mask stands for. -/
def event (e : Nat) : Event F := {s | e.testBit (label s) = true}

/-- The split that masks stand for. -/
abbrev split (X : List Nat) : Split F := X.map (event label)

variable {label} {X Y : List Nat} {e x y r₀ r₁ c₀ c₁ : Nat} {s : F.Point} {b : F.Factor}

theorem mem_event : s ∈ event label e ↔ e.testBit (label s) = true := .rfl

theorem mem_split (hx : x ∈ X) : event label x ∈ split label X := List.mem_map_of_mem hx

theorem mem_domain_split : s ∈ domain (split label X) ↔ ∃ x ∈ X, s ∈ event label x := by
  refine ⟨fun ⟨_, hx, hs⟩ => ?_, fun ⟨x, hx, hs⟩ => mem_domain (mem_split hx) hs⟩
  obtain ⟨x, hx', rfl⟩ := List.mem_map.1 hx
  exact ⟨x, hx', hs⟩

@[simp] theorem event_zero : event label 0 = ∅ := by ext; simp [mem_event]

@[simp] theorem event_and : event label (x &&& y) = event label x ∩ event label y := by
  ext; simp [mem_event]

@[simp] theorem event_or : event label (x ||| y) = event label x ∪ event label y := by
  ext; simp [mem_event]

@[simp] theorem event_minus : event label (minus x y) = event label x \ event label y := by
  ext s
  cases bit : x.testBit (label s) <;> simp [mem_event, minus, bit]

@[simp] theorem event_whole : event label (whole X) = domain (split label X) := by
  ext s
  rw [mem_domain_split]
  induction X <;> simp_all [whole]

@[simp] theorem split_cut : split label (cut X e) = split label X ↾ event label e := by
  simp [cut, restrict]

theorem split_pair : split label [x, y] = [event label x, event label y] := rfl

theorem ne_zero_of_mem (hs : s ∈ event label e) : e ≠ 0 := fun zero => by simp [zero] at hs

theorem domain_eq (same : whole X = whole Y) : domain (split label X) = domain (split label Y) := by
  simp only [← event_whole, same]

theorem disjoint_of_and (zero : x &&& y = 0) : ∀ s ∈ event label x, s ∉ event label y :=
  fun s hx hy => ne_zero_of_mem (label := label) (s := s) (by simp [hx, hy]) zero

theorem isSquare_sound (h : isSquare r₀ r₁ c₀ c₁) :
    Square (event label r₀) (event label r₁) (event label c₀) (event label c₁) := by
  simp only [isSquare, Bool.and_eq_true, beq_iff_eq] at h
  obtain ⟨⟨same, rows⟩, columns⟩ := h
  exact ⟨by simpa [Set.ext_iff] using congrArg (event label) same, disjoint_of_and rows,
    disjoint_of_and columns⟩

theorem isAbout_sound (h : isAbout X e) : About (split label X) (event label e) := by
  intro s hs
  rw [← beq_iff_eq.1 h, event_whole, mem_domain_split] at hs
  obtain ⟨x, hx, hs⟩ := hs
  obtain ⟨hx, within⟩ : x ∈ X ∧ x &&& e = x := by simpa using hx
  exact ⟨_, mem_split hx, hs, by rw [← within, event_and]; exact fun _ => And.right⟩

theorem isAmong_sound (h : isAmong X Y) : history (split label X) ⊆ history (split label Y) :=
  history_mono <| List.forall_mem_map.2 fun x hx ⟨_, hs⟩ =>
    mem_split (by simpa [ne_zero_of_mem hs] using List.all_eq_true.1 h x hx)

theorem isConstant_sound (h : isConstant X) : b ∉ history (split label X) :=
  fun varies => steady_singleton (isAmong_sound h varies)

/-! ## Masks that list the blocks of a partition -/

/-- The masks stand for the blocks of the partition by the value of `f`. -/
structure Classifies {β : Type} (label : F.Point → Nat) (X : List Nat) (f : F.Point → β) :
    Prop where
  covers : ∀ s, ∃ x ∈ X, s ∈ event label x
  same_iff : ∀ x ∈ X, ∀ s ∈ event label x, ∀ t, t ∈ event label x ↔ f s = f t

variable {ι β : Type}

theorem Classifies.lists {f : F.Point → β} (h : Classifies label X f) (e : Event F) :
    Lists (split label X ↾ e) (.of f) e where
  domain_eq := by
    ext s
    simp [mem_domain_split, h.covers]
  block_eq := List.forall_mem_map.2 <| List.forall_mem_map.2 fun x hx s hs =>
    Set.ext fun t => and_congr_left' (h.same_iff x hx s hs.1 t)

theorem Classifies.of_values {f : F.Point → β} {mask : β → Nat} {values : List β}
    (all : ∀ s, f s ∈ values) (exact : ∀ v s, s ∈ event label (mask v) ↔ f s = v) :
    Classifies label (values.map mask) f where
  covers s := ⟨_, List.mem_map_of_mem (all s), (exact _ s).2 rfl⟩
  same_iff := List.forall_mem_map.2 fun v _ s hs t => by rw [exact, (exact v s).1 hs, eq_comm]

theorem mem_meet {z : Nat} : z ∈ meet X Y ↔ z ≠ 0 ∧ ∃ x ∈ X, ∃ y ∈ Y, y &&& x = z := by
  simp [meet, cut, and_comm]

theorem Classifies.meetAll {everything : Nat} (total : ∀ s, s ∈ event label everything)
    {masks : ι → List Nat} {f : ι → F.Point → β} (items : List ι)
    (each : ∀ i ∈ items, Classifies label (masks i) (f i)) :
    Classifies label (meetAll everything (items.map masks)) fun s => items.map (f · s) := by
  induction items with
  | nil => constructor <;> simp [Checker.meetAll, total]
  | cons i items ih =>
    obtain ⟨first, each⟩ := List.forall_mem_cons.1 each
    have rest := ih each
    constructor
    · intro s
      obtain ⟨x, hx, in_x⟩ := first.covers s
      obtain ⟨y, hy, in_y⟩ := rest.covers s
      have both : s ∈ event label (y &&& x) := event_and ▸ ⟨in_y, in_x⟩
      exact ⟨_, mem_meet.2 ⟨ne_zero_of_mem both, x, hx, y, hy, rfl⟩, both⟩
    · intro z hz s hs t
      obtain ⟨_, x, hx, y, hy, rfl⟩ := mem_meet.1 hz
      rw [event_and] at hs ⊢
      rw [Set.mem_inter, rest.same_iff y hy s hs.1, first.same_iff x hx s hs.2, List.map_cons,
        List.map_cons, List.cons.injEq, and_comm]

end Factored.Checker
