import Factored.Checker.Claims

/-!
# Models that list their points

The points of a *grid* are the numbers below a product of sizes, and its factors are their digits.
-/

namespace Factored.Checker

/-- The number of points. -/
def volume : List Nat → Nat
  | [] => 1
  | size :: sizes => size * volume sizes

/-- The value of a factor at a point, last factor fastest. -/
def digit : (sizes : List Nat) → (factor point : Nat) → Nat
  | [], _, _ => 0
  | _ :: sizes, 0, point => point / volume sizes
  | _ :: sizes, factor + 1, point => digit sizes factor (point % volume sizes)

/-- The mask of the positions in a list that pass a test. -/
def maskOf {α : Type} (test : α → Bool) : List α → Nat
  | [] => 0
  | a :: rest => 2 * maskOf test rest + (test a).toNat

/-- The sizes of the factors, and the outcome of each point. -/
structure Grid where
  sizes : List Nat
  outcomes : List Outcome

/-- Whether the factors are non-trivial, and each point has an outcome. -/
def Grid.wellFormed (G : Grid) : Bool := G.sizes.all (2 ≤ ·) && G.outcomes.length == volume G.sizes

/-- Masks over the points. -/
def Grid.reader (G : Grid) : Reader :=
  ⟨2 ^ volume G.sizes - 1, fun scope test => maskOf (fun ω => test (index ω scope)) G.outcomes⟩

/-! ## A grid is a factored set -/

theorem digit_lt {sizes : List Nat} {b i : Nat} (hb : b < sizes.length) (hi : i < volume sizes) :
    digit sizes b i < sizes.getD b 0 := by
  induction sizes generalizing b i with
  | nil => cases hb
  | cons size sizes ih =>
    have positive := Nat.pos_of_lt_mul_left hi
    cases b with
    | zero => exact (Nat.div_lt_iff_lt_mul positive).2 hi
    | succ b => exact ih (Nat.lt_of_succ_lt_succ hb) (Nat.mod_lt _ positive)

theorem eq_of_digits {sizes : List Nat} {i j : Nat} (hi : i < volume sizes) (hj : j < volume sizes)
    (same : ∀ b < sizes.length, digit sizes b i = digit sizes b j) : i = j := by
  induction sizes generalizing i j with
  | nil => rw [Nat.lt_one_iff.1 hi, Nat.lt_one_iff.1 hj]
  | cons size sizes ih =>
    have positive := Nat.pos_of_lt_mul_left hi
    exact Nat.ext_div_mod (same 0 (Nat.succ_pos _)) <|
      ih (Nat.mod_lt _ positive) (Nat.mod_lt _ positive) fun b hb =>
        same (b + 1) (Nat.succ_lt_succ hb)

theorem exists_of_digits (sizes : List Nat) (value : Nat → Nat)
    (in_range : ∀ b < sizes.length, value b < sizes.getD b 0) :
    ∃ i < volume sizes, ∀ b < sizes.length, digit sizes b i = value b := by
  induction sizes generalizing value with
  | nil => exact ⟨0, Nat.one_pos, nofun⟩
  | cons size sizes ih =>
    obtain ⟨i, hi, digits⟩ :=
      ih (fun b => value (b + 1)) fun b hb => in_range (b + 1) (Nat.succ_lt_succ hb)
    have positive : 0 < volume sizes := by omega
    have quotient : (i + value 0 * volume sizes) / volume sizes = value 0 := by
      rw [Nat.add_mul_div_right _ _ positive, Nat.div_eq_of_lt hi, Nat.zero_add]
    refine ⟨i + value 0 * volume sizes, (Nat.div_lt_iff_lt_mul positive).1 ?_, fun b hb => ?_⟩
    · exact quotient.symm ▸ in_range 0 (Nat.succ_pos _)
    · cases b with
      | zero => exact quotient
      | succ b => simpa [digit, Nat.mod_eq_of_lt hi] using digits b (Nat.lt_of_succ_lt_succ hb)

theorem testBit_maskOf {α : Type} (test : α → Bool) (items : List α) (i : Nat) :
    (maskOf test items).testBit i = items[i]?.any test := by
  induction items generalizing i with
  | nil => simp [maskOf]
  | cons a rest ih =>
    cases i with
    | zero => cases passes : test a <;> simp [maskOf, passes]
    | succ i =>
      have small := (test a).toNat_le
      rw [maskOf, Nat.testBit_succ, List.getElem?_cons_succ, ← ih]
      congr 1
      omega

namespace Grid

variable (G : Grid) (wellFormed : G.wellFormed)

/-- The model that a grid stands for. -/
def model : Model where
  Point := Fin (volume G.sizes)
  Factor := Fin G.sizes.length
  partition b := .of fun s => digit G.sizes b s
  finite_points := ⟨List.finRange _, List.mem_finRange⟩
  finite_factors := ⟨List.finRange _, List.mem_finRange⟩
  nontrivial b := by
    have large (b) (hb : b < G.sizes.length) : 2 ≤ G.sizes.getD b 0 := by
      simpa [hb] using
        List.all_eq_true.1 (Bool.and_eq_true_iff.1 wellFormed).1 _ (List.getElem_mem hb)
    obtain ⟨i, hi, zeros⟩ :=
      exists_of_digits G.sizes (fun _ => 0) fun b hb => Nat.lt_of_succ_lt (large b hb)
    obtain ⟨j, hj, ones⟩ := exists_of_digits G.sizes (fun _ => 1) large
    intro ⟨s, same⟩
    have : digit G.sizes b i = digit G.sizes b j := Eq.trans (Eq.symm (same ⟨i, hi⟩)) (same ⟨j, hj⟩)
    simp [zeros, ones] at this
  exists_point chosen := by
    obtain ⟨i, hi, digits⟩ := exists_of_digits G.sizes
      (fun b => if hb : b < G.sizes.length then digit G.sizes b (chosen ⟨b, hb⟩) else 0)
      fun b hb => dif_pos hb (α := Nat) ▸ digit_lt hb (chosen _).isLt
    exact ⟨⟨i, hi⟩, fun b => (digits b b.isLt).trans (dif_pos b.isLt)⟩
  unique_point s t same := Fin.ext (eq_of_digits s.isLt t.isLt fun b hb => same ⟨b, hb⟩)
  outcome s := G.outcomes.getD s []

/-- A point's label is its number. -/
def label (s : (G.model wellFormed).Point) : Nat := s.val

/-- A factor's number. -/
def number (b : (G.model wellFormed).Factor) : Nat := b.val

theorem label_lt (s : (G.model wellFormed).Point) : G.label wellFormed s < volume G.sizes := s.isLt

theorem exists_number (p : Nat → Prop) :
    (∃ b, p (G.number wellFormed b)) ↔ ∃ n, n < G.sizes.length ∧ p n :=
  ⟨fun ⟨b, h⟩ => ⟨b.val, b.isLt, h⟩, fun ⟨n, small, h⟩ => ⟨⟨n, small⟩, h⟩⟩

/-- The factors whose numbers pass a test. -/
def factors (chosen : Nat → Bool) : Set (G.model wellFormed).Factor :=
  {b | chosen (G.number wellFormed b) = true}

theorem agree_iff (chosen : Nat → Bool) (s t : (G.model wellFormed).Point) :
    (G.model wellFormed).Agree (G.factors wellFormed chosen) s t ↔ ∀ b < G.sizes.length, chosen b →
      digit G.sizes b (G.label wellFormed s) = digit G.sizes b (G.label wellFormed t) :=
  ⟨fun agree b small => agree ⟨b, small⟩, fun same b => same b.val b.isLt⟩

theorem lt_length (s : (G.model wellFormed).Point) : G.label wellFormed s < G.outcomes.length :=
  Nat.lt_of_lt_of_eq s.isLt (beq_iff_eq.1 (Bool.and_eq_true_iff.1 wellFormed).2).symm

theorem outcome_eq (s : (G.model wellFormed).Point) :
    (G.model wellFormed).outcome s = G.outcomes.getD (G.label wellFormed s) [] := rfl

theorem reads (X : List Variable) : G.reader.Reads (G.model wellFormed) (G.label wellFormed) X where
  total s := by simp [mem_event, reader, label_lt]
  select x _ test s := by simp [mem_event, reader, testBit_maskOf, lt_length, outcome_eq]

/-- Unlike the labels of a window, each number of a point is in use. -/
theorem occurs_iff (e : Nat) :
    e &&& G.reader.everything ≠ 0 ↔ Occurs (event (G.label wellFormed) e) := by
  constructor
  · intro nonzero
    obtain ⟨i, bit⟩ := Nat.exists_testBit_of_ne_zero nonzero
    rw [Nat.testBit_and, reader, Nat.testBit_two_pow_sub_one, Bool.and_eq_true] at bit
    exact ⟨⟨i, of_decide_eq_true bit.2⟩, bit.1⟩
  · intro ⟨s, hs⟩
    have both : s ∈ event (G.label wellFormed) (e &&& G.reader.everything) :=
      event_and ▸ ⟨hs, (G.reads wellFormed []).total s⟩
    exact ne_zero_of_mem both

end Grid
end Factored.Checker
