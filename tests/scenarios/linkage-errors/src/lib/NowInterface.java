package lib;

public class NowInterface {}
