package lib;

public class NowFinal {}
