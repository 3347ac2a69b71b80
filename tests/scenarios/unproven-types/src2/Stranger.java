class Stranger {}
