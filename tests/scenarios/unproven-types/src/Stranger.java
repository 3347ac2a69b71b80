class Stranger extends Missing {}
