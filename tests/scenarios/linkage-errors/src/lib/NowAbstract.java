package lib;

public class NowAbstract {}
