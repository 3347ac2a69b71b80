package lib;

public abstract class NowAbstract {}
