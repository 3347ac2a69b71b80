package lib;

public interface Shape {}
