package club;

public class Intruder {}
