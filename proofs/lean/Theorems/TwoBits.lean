-- Written by `factored verify --lean`.
-- Its terms are defined in Factored/Definitions.lean. To check it, write that library with
-- `--lean-library FOLDER`, and run `lake -d FOLDER lean` on this file.
-- Lean's kernel alone checks any theorem below.

import Factored

namespace Theorems.TwoBits
open Factored

set_option maxHeartbeats 0
set_option maxRecDepth 100000

def X : Variable := .declared 0 [0, 1]
def Y : Variable := .declared 1 [0, 1]

-- V = X ^ Y
def V : Variable := .derived [X, Y] [0, 1, 1, 0]

def database : Database where
  declared := [X, Y]
  rules := [⟪X ⊥ V⟫, ⟪V not ⊥ V⟫]

theorem consistent : database.Consistent := by
  certificate r#"{"models": [
{"sizes":[2],"outcomes":[[0,0],[0,1]],"refutes":[]}]}"#

theorem refuted : ∀ claim ∈ [⟪X before V⟫, ⟪Y before X⟫, ⟪Y before V⟫, ⟪V before X⟫, ⟪V before Y⟫],
    ¬ database.Entails claim := by
  certificate r#"{"models": [
{"sizes":[2,2],"outcomes":[[0,0],[0,1],[1,1],[1,0]],"refutes":[0]},
{"sizes":[2],"outcomes":[[0,0],[0,1]],"refutes":[1,2,3,4]}]}"#

theorem proved : ∀ claim ∈ [
      ⟪X before Y⟫, ⟪Y never before X⟫, ⟪Y never before V⟫, ⟪V never before X⟫],
    database.Entails claim := by
  certificate r#"{"windows": [
[0,1],
[0],
[1]],
"atoms": [
{"varies":["1","2"],"in":1},
{"varies":["6","9"],"in":0},
{"some":[1,2]},
{"varies":["1","2"],"in":2},
{"some":[-4,1]},
{"some":[-4,2]},
{"some":[2]},
{"some":[-1,4]},
{"some":[-2,4]},
{"some":[-1,2]},
{"some":[-2,1]}],
"steps": [
{"clause":[-3],"by":"rule","in":0,"rule":0},
{"clause":[3,-1,-2],"by":"witness"},
{"clause":[-1,4,2],"by":"closure","in":0},
{"clause":[-5],"by":"discharge","demand":5,"using":[2,3]},
{"clause":[5,4,-1],"by":"witness"},
{"clause":[-2,1,4],"by":"closure","in":0},
{"clause":[-6],"by":"discharge","demand":6,"using":[5,6]},
{"clause":[7],"by":"rule","in":0,"rule":1},
{"clause":[6,4,-2],"by":"witness"},
{"clause":[8,1,-4],"by":"witness"},
{"clause":[-7,8],"by":"discharge","demand":7,"using":[2,5,9,10]},
{"clause":[10,1,-2],"by":"witness"},
{"clause":[-7,10],"by":"discharge","demand":7,"using":[2,12]}],
"proved": [
{"in":0,"from":[[-5],[8]]},
{"in":0,"from":[[8,-5]]},
{"in":0,"from":[[9,-6]]},
{"in":0,"from":[[10,-11]]}]}"#

end Theorems.TwoBits

#print axioms Theorems.TwoBits.consistent
#print axioms Theorems.TwoBits.refuted
#print axioms Theorems.TwoBits.proved
