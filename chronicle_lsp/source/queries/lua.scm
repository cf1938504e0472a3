(assignment_statement
  (variable_list . (_) @name)
  (expression_list . (function_definition))) @function
