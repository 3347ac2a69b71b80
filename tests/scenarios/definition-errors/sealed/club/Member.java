package club;

public class Member {}
