-- Written by `factored verify --lean`.
-- Its terms are defined in Factored/Definitions.lean. To check it, write that library with
-- `--lean-library FOLDER`, and run `lake -d FOLDER lean` on this file.
-- Lean's kernel alone checks any theorem below.

import Factored

namespace Theorems.ThreeBits
open Factored

set_option maxHeartbeats 0
set_option maxRecDepth 100000

def X : Variable := .declared 0 [0, 1]
def Y : Variable := .declared 1 [0, 1]
def Z : Variable := .declared 2 [0, 1]

-- V = X ^ Y
def V : Variable := .derived [X, Y] [0, 1, 1, 0]

def database : Database where
  declared := [X, Y, Z]
  rules := [⟪X ⊥ V⟫, ⟪X ⊥ Z | Y⟫, ⟪V ⊥ Z | Y⟫, ⟪X not ⊥ Z⟫, ⟪V not ⊥ Z⟫, ⟪Z not ⊥ Z | Y⟫]

theorem consistent : database.Consistent := by
  certificate r#"{"models": [
{"sizes":[2,2,2],"outcomes":[[0,0,0],[0,0,1],[1,1,1],[1,1,0],[0,1,1],[0,1,0],[1,0,0],[1,0,1]],"refutes":[]}]}"#

theorem refuted : ∀ claim ∈ [
      ⟪X before V⟫, ⟪Y before X⟫, ⟪Y before V⟫, ⟪Z before X⟫, ⟪Z before Y⟫, ⟪Z before V⟫,
      ⟪V before X⟫],
    ¬ database.Entails claim := by
  certificate r#"{"models": [
{"sizes":[2,2,2],"outcomes":[[0,0,0],[0,0,1],[1,1,1],[1,1,0],[0,1,1],[0,1,0],[1,0,0],[1,0,1]],"refutes":[0,1,2,3,4,5,6]}]}"#

theorem proved : ∀ claim ∈ [
      ⟪X before Y⟫, ⟪X before Z⟫, ⟪Y before Z⟫, ⟪V before Y⟫, ⟪V before Z⟫, ⟪X never before V⟫,
      ⟪Y never before X⟫, ⟪Y never before V⟫, ⟪Z never before X⟫, ⟪Z never before Y⟫,
      ⟪Z never before V⟫, ⟪V never before X⟫],
    database.Entails claim := by
  certificate r#"{"windows": [
[0,1],
[0],
[1],
[0,1,2],
[2],
[0,2],
[1,2]],
"atoms": [
{"varies":["1","2"],"in":1},
{"varies":["6","9"],"in":0},
{"some":[1,2]},
{"varies":["1","2"],"in":2},
{"some":[-4,1]},
{"some":[-4,2]},
{"varies":["1","2"],"in":4},
{"some":[2,7]},
{"some":[-1,4]},
{"varies":["f","f0"],"in":3},
{"varies":["3c","c3"],"in":3},
{"some":[10,11]},
{"varies":["33","cc"],"in":3},
{"some":[-13,10]},
{"varies":["3","30"],"in":3},
{"varies":["11","22"],"in":3},
{"some":[15,16]},
{"varies":["c","c0"],"in":3},
{"varies":["44","88"],"in":3},
{"some":[18,19]},
{"varies":["55","aa"],"in":3},
{"some":[21,11]},
{"occurs":"c3","in":3},
{"occurs":"3c","in":3},
{"some":[21,13]},
{"occurs":"c0","in":3},
{"occurs":"c","in":3},
{"occurs":"30","in":3},
{"occurs":"3","in":3},
{"varies":["c","30"],"in":3},
{"varies":["3","c0"],"in":3},
{"some":[-21,10]},
{"some":[-10,21]},
{"some":[21,10]},
{"occurs":"f0","in":3},
{"occurs":"f","in":3},
{"varies":["3","c"],"in":3},
{"varies":["30","c0"],"in":3},
{"some":[-21,13]},
{"some":[16]},
{"some":[19]},
{"some":[-13,21]},
{"some":[1,7]},
{"some":[-2,4]},
{"some":[-13,11]},
{"some":[-21,11]},
{"some":[-11,21]},
{"some":[-2,1]},
{"some":[-1,2]},
{"some":[-1,7]},
{"some":[-7,1]},
{"some":[-7,4]},
{"some":[-4,7]},
{"some":[-2,7]},
{"some":[-7,2]}],
"steps": [
{"clause":[-3],"by":"rule","in":0,"rule":0},
{"clause":[3,-1,-2],"by":"witness"},
{"clause":[-1,4,2],"by":"closure","in":0},
{"clause":[-5],"by":"discharge","demand":5,"using":[2,3]},
{"clause":[5,4,-1],"by":"witness"},
{"clause":[-2,1,4],"by":"closure","in":0},
{"clause":[-6],"by":"discharge","demand":6,"using":[5,6]},
{"clause":[8],"by":"rule","in":3,"rule":4},
{"clause":[6,4,-2],"by":"witness"},
{"clause":[9,1,-4],"by":"witness"},
{"clause":[-8,9],"by":"discharge","demand":8,"using":[2,5,9,10]},
{"clause":[-12],"by":"rule","in":3,"rule":0},
{"clause":[-10,11,13],"by":"closure","in":3},
{"clause":[-11,-10,12],"by":"witness"},
{"clause":[-14,12],"by":"discharge","demand":14},
{"clause":[-17],"by":"rule","in":3,"rule":1},
{"clause":[-20],"by":"rule","in":3,"rule":1},
{"clause":[-22,23],"by":"spread","in":3},
{"clause":[-22,24],"by":"spread","in":3},
{"clause":[-22,17,20,25],"by":"layers","in":3,"at":[["3c","c3"],["55","aa"],["33","cc"]]},
{"clause":[-10,13,14],"by":"witness"},
{"clause":[-26,-27,-13,12,18],"by":"diagonal","in":3,"at":[["f","f0"],["3c","c3"]]},
{"clause":[-28,-29,-13,12,15],"by":"diagonal","in":3,"at":[["f","f0"],["3c","c3"]]},
{"clause":[-30,28],"by":"closure","in":3},
{"clause":[-30,27],"by":"closure","in":3},
{"clause":[-31,26],"by":"closure","in":3},
{"clause":[-31,29],"by":"closure","in":3},
{"clause":[-24,-10,12,30],"by":"invariance","in":3,"at":[["f","f0"],["3c","c3"]]},
{"clause":[-23,-10,12,31],"by":"invariance","in":3,"at":[["f","f0"],["3c","c3"]]},
{"clause":[-16,-15,17],"by":"witness"},
{"clause":[-19,-18,20],"by":"witness"},
{"clause":[-25,-13,21,16,19],"by":"mixture","in":3,"at":[["55","aa"],["33","cc"]]},
{"clause":[-25,-24,-23,-32,14,12,17,20],"by":"discharge","demand":32},
{"clause":[22],"by":"rule","in":3,"rule":4},
{"clause":[-14,-32],"by":"propagation"},
{"clause":[25,-22,-32],"by":"propagation"},
{"clause":[-32,-23,-24,-25],"by":"propagation"},
{"clause":[-32],"by":"propagation"},
{"clause":[-21,10,33],"by":"witness"},
{"clause":[-22,33,12],"by":"discharge","demand":22},
{"clause":[33],"by":"propagation"},
{"clause":[-34,35],"by":"spread","in":3},
{"clause":[-34,36],"by":"spread","in":3},
{"clause":[34],"by":"rule","in":3,"rule":3},
{"clause":[-34,17,20,25],"by":"layers","in":3,"at":[["f","f0"],["55","aa"],["33","cc"]]},
{"clause":[-13,10,11],"by":"closure","in":3},
{"clause":[-37,27],"by":"closure","in":3},
{"clause":[-37,29],"by":"closure","in":3},
{"clause":[-38,26],"by":"closure","in":3},
{"clause":[-38,28],"by":"closure","in":3},
{"clause":[-11,-36,12,37],"by":"invariance","in":3,"at":[["3c","c3"],["f","f0"]]},
{"clause":[-11,-35,12,38],"by":"invariance","in":3,"at":[["3c","c3"],["f","f0"]]},
{"clause":[-10,15,21,-13,-25,-39,-24,-23,-36,-35,12,17,20],"by":"propagation"},
{"clause":[15,21,-13,-25,-39,-24,-23,-36,-35,12,17,20],"by":"propagation"},
{"clause":[-11,21,-13,-25,-39,-24,-23,-36,-35,12,17,20],"by":"propagation"},
{"clause":[-25,-39,-24,-23,-36,-35,12,17,20],"by":"discharge","demand":39},
{"clause":[25,-39],"by":"propagation"},
{"clause":[-23,-24,-39],"by":"propagation"},
{"clause":[-39],"by":"propagation"},
{"clause":[40,41],"by":"rule","in":3,"rule":5},
{"clause":[-21,13,42],"by":"witness"},
{"clause":[-16,21,13],"by":"closure","in":3},
{"clause":[13,-16,-40,-24,-23,-36,-35,42,12,17],"by":"propagation"},
{"clause":[-10,-16,-40,-24,-23,-36,-35,42,12,17],"by":"propagation"},
{"clause":[-40,-24,-23,-36,-35,42,12,17],"by":"discharge","demand":40},
{"clause":[-19,21,13],"by":"closure","in":3},
{"clause":[13,-19,-41,-24,-23,-36,-35,42,12,20],"by":"propagation"},
{"clause":[-10,-19,-41,-24,-23,-36,-35,42,12,20],"by":"propagation"},
{"clause":[-41,-24,-23,-36,-35,42,12,20],"by":"discharge","demand":41},
{"clause":[42,-40],"by":"propagation"},
{"clause":[42,-41],"by":"propagation"},
{"clause":[42],"by":"propagation"},
{"clause":[43],"by":"rule","in":5,"rule":3},
{"clause":[44,2,-4],"by":"witness"},
{"clause":[-43,44],"by":"discharge","demand":43,"using":[2,5,9,74]},
{"clause":[-11,10,13],"by":"closure","in":3},
{"clause":[-45,12],"by":"discharge","demand":45},
{"clause":[-11,13,45],"by":"witness"},
{"clause":[-25,-46,-36,-35,45,12,17,20],"by":"discharge","demand":46},
{"clause":[-45,-46],"by":"propagation"},
{"clause":[25,-46],"by":"propagation"},
{"clause":[-46],"by":"propagation"},
{"clause":[-21,11,47],"by":"witness"},
{"clause":[-34,47,12],"by":"discharge","demand":34},
{"clause":[47],"by":"propagation"},
{"clause":[48,2,-1],"by":"witness"},
{"clause":[-43,48],"by":"discharge","demand":43,"using":[2,86]},
{"clause":[50,1,-7],"by":"witness"},
{"clause":[-8,50],"by":"discharge","demand":8,"using":[2,88]},
{"clause":[39,-52],"by":"identity","in":3},
{"clause":[-52],"by":"propagation"},
{"clause":[-42,53],"by":"identity","in":3},
{"clause":[53],"by":"propagation"},
{"clause":[52,7,-4],"by":"witness"},
{"clause":[53,4,-7],"by":"witness"},
{"clause":[54,2,-7],"by":"witness"},
{"clause":[-43,54],"by":"discharge","demand":43,"using":[2,96]},
{"clause":[49,1,-2],"by":"witness"},
{"clause":[-8,49],"by":"discharge","demand":8,"using":[2,98]}],
"proved": [
{"in":0,"from":[[-5],[9]]},
{"in":3,"from":[[-32],[33]]},
{"in":3,"from":[[-39],[42]]},
{"in":0,"from":[[-6],[44]]},
{"in":3,"from":[[-46],[47]]},
{"in":0,"from":[[48,-49]]},
{"in":0,"from":[[9,-5]]},
{"in":0,"from":[[44,-6]]},
{"in":5,"from":[[50,-51]]},
{"in":6,"from":[[53,-52]]},
{"in":3,"from":[[54,-55]]},
{"in":0,"from":[[49,-48]]}]}"#

end Theorems.ThreeBits

#print axioms Theorems.ThreeBits.consistent
#print axioms Theorems.ThreeBits.refuted
#print axioms Theorems.ThreeBits.proved
