import Towers
