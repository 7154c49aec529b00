import Factored.Checker.Soundness
import Factored.Definitions
import Factored.Notation
import Factored.Semigraphoid
import Factored.Tactic.Certificate
