package lib;

public final class NowFinal {}
