class Robot {}
