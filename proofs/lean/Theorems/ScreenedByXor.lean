-- Written by `factored verify --lean`.
-- Its terms are defined in Factored/Definitions.lean. To check it, write that library with
-- `--lean-library FOLDER`, and run `lake -d FOLDER lean` on this file.
-- Lean's kernel alone checks any theorem below.

import Factored

namespace Theorems.ScreenedByXor
open Factored

set_option maxHeartbeats 0
set_option maxRecDepth 100000

def X : Variable := .declared 0 [0, 1]
def Y : Variable := .declared 1 [0, 1]
def Z : Variable := .declared 2 [0, 1]

-- XY = X ^ Y
def XY : Variable := .derived [X, Y] [0, 1, 1, 0]

-- XZ = X ^ Z
def XZ : Variable := .derived [X, Z] [0, 1, 1, 0]

def database : Database where
  declared := [X, Y, Z]
  rules := [⟪X ⊥ Z⟫, ⟪X ⊥ Y | XZ⟫, ⟪Y not ⊥ Z⟫]

theorem consistent : database.Consistent := by
  certificate r#"{"models": [
{"sizes":[2,2,2],"outcomes":[[0,1,0],[0,0,1],[1,0,0],[1,1,1],[0,1,0],[0,1,1],[1,1,0],[1,1,1]],"refutes":[]}]}"#

theorem refuted : ∀ claim ∈ [⟪X ⊥ XY⟫],
    ¬ database.Entails claim := by
  certificate r#"{"models": [
{"sizes":[2,2,2],"outcomes":[[0,1,0],[0,0,1],[1,0,0],[1,1,1],[0,1,0],[0,1,1],[1,1,0],[1,1,1]],"refutes":[0]}]}"#

theorem proved : ∀ claim ∈ [⟪X before Y⟫],
    database.Entails claim := by
  certificate r#"{"windows": [
[0,1,2]],
"atoms": [
{"varies":["f","f0"],"in":0},
{"varies":["55","aa"],"in":0},
{"some":[1,2]},
{"varies":["a","50"],"in":0},
{"varies":["12","48"],"in":0},
{"some":[4,5]},
{"varies":["5","a0"],"in":0},
{"varies":["21","84"],"in":0},
{"some":[7,8]},
{"varies":["33","cc"],"in":0},
{"some":[10,2]},
{"occurs":"aa","in":0},
{"occurs":"55","in":0},
{"varies":["5a","a5"],"in":0},
{"occurs":"a0","in":0},
{"occurs":"5","in":0},
{"occurs":"50","in":0},
{"occurs":"a","in":0},
{"varies":["5","50"],"in":0},
{"varies":["a","a0"],"in":0},
{"some":[10,14]},
{"some":[-10,1]},
{"some":[-1,10]}],
"steps": [
{"clause":[-3],"by":"rule","in":0,"rule":0},
{"clause":[-6],"by":"rule","in":0,"rule":1},
{"clause":[-9],"by":"rule","in":0,"rule":1},
{"clause":[-11,12],"by":"spread","in":0},
{"clause":[-11,13],"by":"spread","in":0},
{"clause":[-1,2,14],"by":"closure","in":0},
{"clause":[-2,-1,3],"by":"witness"},
{"clause":[-15,-16,-14,3,7],"by":"diagonal","in":0,"at":[["f","f0"],["55","aa"]]},
{"clause":[-17,-18,-14,3,4],"by":"diagonal","in":0,"at":[["f","f0"],["55","aa"]]},
{"clause":[-19,17],"by":"closure","in":0},
{"clause":[-19,16],"by":"closure","in":0},
{"clause":[-20,15],"by":"closure","in":0},
{"clause":[-20,18],"by":"closure","in":0},
{"clause":[-13,-1,3,19],"by":"invariance","in":0,"at":[["f","f0"],["55","aa"]]},
{"clause":[-12,-1,3,20],"by":"invariance","in":0,"at":[["f","f0"],["55","aa"]]},
{"clause":[-5,-4,6],"by":"witness"},
{"clause":[-8,-7,9],"by":"witness"},
{"clause":[-21,-14,10,5,8],"by":"mixture","in":0,"at":[["33","cc"],["5a","a5"]]},
{"clause":[-21,-13,-12,-22,3,6,9],"by":"discharge","demand":22},
{"clause":[-2,1,14],"by":"closure","in":0},
{"clause":[-14,-10,21],"by":"witness"},
{"clause":[-11,3,21],"by":"discharge","demand":11},
{"clause":[11],"by":"rule","in":0,"rule":2},
{"clause":[-22,-12,-13,-21],"by":"propagation"},
{"clause":[-11,21,-22],"by":"propagation"},
{"clause":[-22],"by":"propagation"},
{"clause":[-10,1,23],"by":"witness"},
{"clause":[-11,23,3],"by":"discharge","demand":11},
{"clause":[23],"by":"propagation"}],
"proved": [
{"in":0,"from":[[-22],[23]]}]}"#

end Theorems.ScreenedByXor

#print axioms Theorems.ScreenedByXor.consistent
#print axioms Theorems.ScreenedByXor.refuted
#print axioms Theorems.ScreenedByXor.proved
