package lib;

public interface NowInterface {}
