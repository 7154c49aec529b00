-- Written by `factored verify --lean`.
-- Its terms are defined in Factored/Definitions.lean. To check it, write that library with
-- `--lean-library FOLDER`, and run `lake -d FOLDER lean` on this file.
-- Lean's kernel alone checks any theorem below.

import Factored

namespace Theorems.ReversedGivenX
open Factored

set_option maxHeartbeats 0
set_option maxRecDepth 100000

def X : Variable := .declared 0 [0, 1]
def Y : Variable := .declared 1 [0, 1]
def Z : Variable := .declared 2 [0, 1]

-- XY = X ^ Y
def XY : Variable := .derived [X, Y] [0, 1, 1, 0]

-- YZ = Y ^ Z
def YZ : Variable := .derived [Y, Z] [0, 1, 1, 0]

def database : Database where
  declared := [X, Y, Z]
  rules := [⟪X ⊥ Z⟫, ⟪Y ⊥ YZ | X⟫, ⟪X not ⊥ Z | Y⟫]

theorem consistent : database.Consistent := by
  certificate r#"{"models": [
{"sizes":[2,2],"outcomes":[[0,0,0],[0,1,1],[1,1,0],[1,1,1]],"refutes":[]}]}"#

theorem refuted : ∀ claim ∈ [⟪X ⊥ XY⟫],
    ¬ database.Entails claim := by
  certificate r#"{"models": [
{"sizes":[2,2],"outcomes":[[0,0,0],[0,1,1],[1,1,0],[1,1,1]],"refutes":[0]}]}"#

theorem proved : ∀ claim ∈ [⟪X before Y⟫],
    database.Entails claim := by
  certificate r#"{"windows": [
[0,1,2]],
"atoms": [
{"varies":["f","f0"],"in":0},
{"varies":["55","aa"],"in":0},
{"some":[1,2]},
{"varies":["3","c"],"in":0},
{"varies":["6","9"],"in":0},
{"some":[4,5]},
{"varies":["30","c0"],"in":0},
{"varies":["60","90"],"in":0},
{"some":[7,8]},
{"varies":["5","a"],"in":0},
{"varies":["50","a0"],"in":0},
{"varies":["33","cc"],"in":0},
{"some":[12,1]},
{"some":[-12,1]},
{"varies":["3","30"],"in":0},
{"varies":["11","22"],"in":0},
{"some":[15,16]},
{"varies":["c","c0"],"in":0},
{"varies":["44","88"],"in":0},
{"some":[18,19]},
{"some":[-1,12]},
{"some":[12,2]}],
"steps": [
{"clause":[-3],"by":"rule","in":0,"rule":0},
{"clause":[-6],"by":"rule","in":0,"rule":1},
{"clause":[-9],"by":"rule","in":0,"rule":1},
{"clause":[-2,-1,3],"by":"witness"},
{"clause":[-10,2,3],"by":"invariance","in":0,"at":[["55","aa"],["f","f0"]]},
{"clause":[-11,2,3],"by":"invariance","in":0,"at":[["55","aa"],["f","f0"]]},
{"clause":[-5,-4,6],"by":"witness"},
{"clause":[-8,-7,9],"by":"witness"},
{"clause":[-4,10,5],"by":"closure","in":0},
{"clause":[-7,11,8],"by":"closure","in":0},
{"clause":[-13,-1,12,4,7],"by":"mixture","in":0,"at":[["33","cc"],["f","f0"]]},
{"clause":[-4,12,-1,-13,-14,3,6,9],"by":"propagation"},
{"clause":[-13,-14,3,6,9],"by":"discharge","demand":14},
{"clause":[17,20],"by":"rule","in":0,"rule":2},
{"clause":[-12,-1,13],"by":"witness"},
{"clause":[-15,1,13],"by":"invariance","in":0,"at":[["f","f0"],["33","cc"]]},
{"clause":[-16,12,2],"by":"closure","in":0},
{"clause":[-17,3,13],"by":"discharge","demand":17},
{"clause":[-18,1,13],"by":"invariance","in":0,"at":[["f","f0"],["33","cc"]]},
{"clause":[-19,12,2],"by":"closure","in":0},
{"clause":[-20,3,13],"by":"discharge","demand":20},
{"clause":[-14,-13],"by":"propagation"},
{"clause":[13,-17,-14],"by":"propagation"},
{"clause":[13,-20,-14],"by":"propagation"},
{"clause":[-14],"by":"propagation"},
{"clause":[-12,1,21],"by":"witness"},
{"clause":[-22,21,3],"by":"discharge","demand":22},
{"clause":[-18,1,12],"by":"closure","in":0},
{"clause":[-2,-12,22],"by":"witness"},
{"clause":[-19,2,22],"by":"invariance","in":0,"at":[["55","aa"],["33","cc"]]},
{"clause":[-20,3,22],"by":"discharge","demand":20},
{"clause":[-15,1,12],"by":"closure","in":0},
{"clause":[-16,2,22],"by":"invariance","in":0,"at":[["55","aa"],["33","cc"]]},
{"clause":[-17,3,22],"by":"discharge","demand":17},
{"clause":[21,-22],"by":"propagation"},
{"clause":[22,-20,21],"by":"propagation"},
{"clause":[22,-17,21],"by":"propagation"},
{"clause":[21],"by":"propagation"}],
"proved": [
{"in":0,"from":[[-14],[21]]}]}"#

end Theorems.ReversedGivenX

#print axioms Theorems.ReversedGivenX.consistent
#print axioms Theorems.ReversedGivenX.refuted
#print axioms Theorems.ReversedGivenX.proved
