// SingleEvent expression|collect: compiles one expression tree, or forces one collection.
using System;
using System.Linq.Expressions;

static class SingleEvent
{
    static void CompileExpression()
    {
        Expression<Func<int, int>> increment = value => value + 1;
        Console.WriteLine(increment.Compile()(1));
    }

    static void Main(string[] args)
    {
        if (args[0] == "expression")
            CompileExpression();
        else
            GC.Collect();
    }
}
