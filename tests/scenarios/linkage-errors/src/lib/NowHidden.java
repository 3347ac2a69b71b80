package lib;

public class NowHidden {}
