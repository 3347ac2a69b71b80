class Absent {}
