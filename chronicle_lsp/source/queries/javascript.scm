(variable_declarator name: (identifier) value: [(arrow_function) (function_expression)]) @function
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression)]) @function
(expression_statement
  (assignment_expression
    left: (member_expression) @name
    right: [(arrow_function) (function_expression)])) @function
(class_body (_ (property_identifier) @name value: (arrow_function)) @method)
(program (lexical_declaration (variable_declarator name: (identifier)) @const))
(export_statement (lexical_declaration (variable_declarator name: (identifier)) @const))
