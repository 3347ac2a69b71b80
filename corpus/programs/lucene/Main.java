package app;

import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.queryparser.classic.QueryParser;

public class Main {
    public static void main(String[] args) throws Exception {
        System.out.println(new QueryParser("title", new EnglishAnalyzer()).parse("loading AND classes"));
    }
}
