from .package import write_library as write_library
from .theorems import TheoremFile as TheoremFile
from .theorems import export as export
