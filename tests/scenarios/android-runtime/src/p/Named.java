package p;

public class Named {}
